package history

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/home"
	"agent-team/internal/journal"
	"agent-team/internal/render"
)

// All yields the folder of each run of the project, or of every project when it is "", newest first.
// A run whose journal cannot be read comes with the error, whichever project it is of.
func All(h home.Dir, project string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		entries, err := os.ReadDir(h.Runs())
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			yield(h.Runs(), err)
			return
		}
		for _, entry := range slices.Backward(entries) {
			dir := filepath.Join(h.Runs(), entry.Name())
			start, err := journal.ReadStart(dir)
			elsewhere := err == nil && project != "" && start.Project != project
			if !entry.IsDir() || errors.Is(err, fs.ErrNotExist) || elsewhere {
				continue
			}
			if !yield(dir, err) {
				return
			}
		}
	}
}

// Resolve is Find for an id, or for a beginning or an ending that only one run has. Among several, a run of the project wins.
func Resolve(h home.Dir, project func() string, part string) (string, error) {
	dir, notFound := Find(h, part)
	if notFound == nil {
		return dir, nil
	}
	entries, _ := os.ReadDir(h.Runs()) // Find has said what is wrong
	var ids []string
	for _, entry := range slices.Backward(entries) {
		if id := entry.Name(); !strings.HasPrefix(id, ".") && (strings.HasPrefix(id, part) || strings.HasSuffix(id, part)) {
			ids = append(ids, id)
		}
	}
	if len(ids) > 1 {
		root := project()
		own := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
			start, err := journal.ReadStart(filepath.Join(h.Runs(), id))
			return err == nil && start.Project != root
		})
		if len(own) > 0 {
			ids = own
		}
	}
	switch len(ids) {
	case 0:
		return "", notFound
	case 1:
		return Find(h, ids[0])
	}
	return "", fail.Usage("%q fits several runs: %s", part, render.Few(ids)).Hint("give more of the id")
}

// Find returns the folder of the run with this id.
func Find(h home.Dir, id string) (string, error) {
	dir := filepath.Join(h.Runs(), id)
	if _, err := os.Stat(journal.Path(dir)); err == nil && filepath.Base(dir) == id {
		return dir, nil
	}
	const shown = 10
	var ids []string
	for dir := range All(h, "") {
		ids = append(ids, filepath.Base(dir))
		if len(ids) == shown {
			break
		}
	}
	if len(ids) == 0 {
		return "", fail.Usage("there is no run %q, nor any other in %s", id, h.Runs())
	}
	return "", fail.Usage("there is no run %q; the latest are %s", id, strings.Join(ids, ", ")).
		Hint("list them: team runs")
}
