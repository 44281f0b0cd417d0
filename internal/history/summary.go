package history

import (
	"bytes"
	"encoding/json"
	"os"

	"github.com/tidwall/gjson"

	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/view/report"
)

// summaryFormat must grow whenever report.Status or Cases gains a key or is worked out differently.
// A summary of another format is ignored.
const summaryFormat = 3

// summary is what lists show of a run, as of its Ended event. It only saves time: the events before it say the same.
type summary struct {
	Format int `json:"format"`
	// Dir and Offset say where it was written. It is ignored once the run has moved, since Status holds
	// paths, or once the journal before it has changed in length.
	Dir    string `json:"dir"`
	Offset int64  `json:"offset"`

	Cases  Cases         `json:"cases"`
	Status report.Status `json:"status"`
}

// Summarize returns the Summary for the event that is about to end the journal of before, or nil if it cannot be made.
func Summarize(before *runstate.State, ended journal.Event) []byte {
	file, err := os.Stat(journal.Path(before.Dir))
	if err != nil {
		return nil
	}
	after := runstate.NewState(before.Dir)
	for _, e := range before.Events {
		after.Add(e)
	}
	after.Add(ended)
	data, err := json.Marshal(summary{summaryFormat, before.Dir, file.Size(), CasesOf(after), report.StatusOf(after)})
	if err != nil {
		return nil
	}
	return data
}

// fromSummary decodes one key of the summary that ends the journal in dir. It reports false when there is none to use.
func fromSummary[T any](dir, key string) (part T, ok bool) {
	line, offset, err := journal.LastLine(dir)
	if err != nil || !bytes.HasSuffix(line, []byte("\n")) || !gjson.ValidBytes(line) {
		return part, false
	}
	s := gjson.GetBytes(line, "summary")
	if s.Get("format").Int() != summaryFormat || s.Get("dir").Str != dir || s.Get("offset").Int() != offset {
		return part, false
	}
	err = json.Unmarshal([]byte(s.Get(key).Raw), &part)
	return part, err == nil
}
