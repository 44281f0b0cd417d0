package board

import (
	"net/http"
	"os"
	"sync"
	"time"

	"agent-team/internal/engine"
	"agent-team/internal/history"
	"agent-team/internal/journal"
	"agent-team/internal/sanitize"
	"agent-team/internal/view/report"
)

type runsView struct {
	Project string   `json:"project"` // where a new task starts
	Runs    []runRow `json:"runs"`
	Skipped []string `json:"skipped"` // what is wrong with each journal that cannot be read
}

type runRow struct {
	Run     string         `json:"run"`
	Title   string         `json:"title"`
	Project string         `json:"project"`
	Task    string         `json:"task"` // its beginning, to search in
	Status  journal.Status `json:"status"`
	Started time.Time      `json:"started"`

	size int64 // of the journal that it was read from
}

// runList spares reading every journal each time that the page asks.
type runList struct {
	mu   sync.Mutex
	rows map[string]runRow // by folder
}

func (b *Board) runs(*http.Request) (runsView, error) {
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
		rows[dir], view.Runs = row, append(view.Runs, row)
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
	*row = runRow{s.Run, s.Title(), s.Project, sanitize.Line(s.Task, 400), s.Status, s.Started, info.Size()}
	return nil
}
