package history

import (
	"bytes"
	"os"

	"github.com/tidwall/gjson"

	"agent-team/internal/engine"
	"agent-team/internal/home"
	"agent-team/internal/journal"
)

// Latest returns the folder of the project's newest run that is wanted, or "". doubt is the
// error of a still newer journal that cannot be read, and that may be the project's too.
func Latest(h home.Dir, project string, wanted func(journal.Start) bool) (dir string, doubt error) {
	for dir, err := range All(h, project) {
		var start journal.Start
		if err == nil {
			start, err = journal.ReadStart(dir)
		}
		if err == nil && wanted(start) {
			return dir, doubt
		}
		if err != nil && doubt == nil && mayBeOf(dir, project) {
			doubt = err
		}
	}
	return "", doubt
}

// mayBeOf is false for an unreadable journal that still names another project, or that is only now being begun.
func mayBeOf(dir, project string) bool {
	data, _ := os.ReadFile(journal.Path(dir)) // one that cannot be opened may be anybody's
	first, _, whole := bytes.Cut(data, []byte("\n"))
	if !whole {
		return !engine.Live(dir)
	}
	named := gjson.GetBytes(first, "start.project").Str
	return !gjson.ValidBytes(first) || named == "" || named == project
}
