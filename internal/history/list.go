package history

import (
	"sync"

	"agent-team/internal/engine"
	"agent-team/internal/runstate"
	"agent-team/internal/view/report"
)

// mostLookedFor is how many results a list looks for in the user's files. Each look starts several processes.
const mostLookedFor = 5

// Listed is a run in a list.
type Listed struct {
	report.Status
	Applied *bool `json:"applied"` // null when the user's files were not read, and then so is applied_part
}

// CheckoutReader returns the state with what the user's files hold of the run. Goroutines call it at the same time.
type CheckoutReader func(*runstate.State) (*runstate.State, error)

// List returns where each run stands, newest first, and an error that names each journal that cannot be read.
// It says what is applied only of the newest results, since a journal cannot tell that.
func (s Survey) List(withCheckout CheckoutReader) ([]Listed, []error) {
	statuses, skipped := gather(s, "status", report.StatusOf)
	list, looks := make([]Listed, len(statuses)), 0
	var readers sync.WaitGroup
	for i, status := range statuses {
		run := &list[i]
		run.Status = status
		run.Status.Applied, run.AppliedPart = false, nil
		switch {
		case status.Branch == nil && status.AppliedPart == nil: // it has nothing to look for
			run.Applied = new(false)
		case looks < mostLookedFor:
			looks++
			readers.Go(func() { run.look(withCheckout) })
		}
	}
	readers.Wait()
	return list, skipped
}

// look leaves it unknown what is applied when that cannot be read, as when the project is gone.
func (l *Listed) look(withCheckout CheckoutReader) {
	reader, err := engine.Read(l.Dir)
	if err != nil {
		return
	}
	if seen, err := withCheckout(reader.State); err == nil {
		l.Status = report.StatusOf(seen)
		l.Applied = &l.Status.Applied
	}
}
