package board

import (
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"agent-team/internal/engine"
	"agent-team/internal/history"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
	"agent-team/internal/view/report"
	"agent-team/internal/workflow/task"
)

type runsView struct {
	Project string   `json:"project"` // where a new task starts
	Runs    []runRow `json:"runs"`
	Skipped []string `json:"skipped"` // what is wrong with each journal that cannot be read
}

type runRow struct {
	Run     string         `json:"run"`
	Title   string         `json:"title"`
	Kind    string         `json:"kind"`
	Project string         `json:"project"`
	Task    string         `json:"task"` // its beginning
	Status  journal.Status `json:"status"`
	Started time.Time      `json:"started"`
	Found   []string       `json:"found,omitempty"` // the words of the search that its whole task has

	wholeTask string // in lower case
	size      int64  // of the journal that it was read from
}

// runList spares reading every journal each time that the page asks.
type runList struct {
	mu   sync.Mutex
	rows map[string]runRow // by folder
}

// runs searches the tasks itself, since they can be too long to send each time that the page asks.
func (b *Board) runs(r *http.Request) (runsView, error) {
	words := strings.Fields(strings.ToLower(r.URL.Query().Get("search")))
	b.list.mu.Lock()
	defer b.list.mu.Unlock()
	view := runsView{Project: b.config.Sources.Root, Runs: []runRow{}, Skipped: []string{}}
	rows := map[string]runRow{}
	for dir, err := range history.All(b.config.Sources.Home, b.config.Scope) {
		row := b.list.rows[dir]
		if err == nil {
			err = row.refresh(dir)
		}
		if err != nil {
			view.Skipped = append(view.Skipped, err.Error())
			continue
		}
		rows[dir] = row
		for _, word := range words {
			if strings.Contains(row.wholeTask, word) {
				row.Found = append(row.Found, word)
			}
		}
		view.Runs = append(view.Runs, row)
	}
	b.list.rows = rows
	return view, nil
}

// refresh always reads a live run again, since its engine can die without a word.
func (row *runRow) refresh(dir string) error {
	info, err := os.Stat(journal.Path(dir))
	if err != nil || info.Size() == row.size && !row.Status.Live() {
		return err
	}
	reader, err := engine.Read(dir)
	if err != nil {
		return err
	}
	s := report.StatusOf(reader.State)
	*row = runRow{
		Run: s.Run, Title: s.Title(), Kind: kindOf(reader.State), Project: s.Project, Task: sanitize.Line(s.Task, 400),
		Status: s.Status, Started: s.Started, wholeTask: strings.ToLower(s.Task), size: info.Size(),
	}
	return nil
}

// kindOf says what kind of run it is, in the user's words.
func kindOf(s *runstate.State) string {
	if s.Start.Kind != task.Kind.Name {
		if p := s.Pipeline(); p != nil {
			return strings.TrimSpace(p.Name + " pipeline")
		}
		return s.Start.Kind
	}
	kind := "task"
	if s.Start.After != "" {
		kind = "follow-up"
	}
	if s.Start.Options.Quick {
		return "quick " + kind
	}
	return kind
}
