// Package runstate folds a journal's events into where the run stands. Status, reports, live views and the engine all read it.
package runstate

import "agent-team/internal/journal"

// Reader is the state of a journal that may still be growing.
type Reader struct {
	*State
	file journal.Reader
}

// Read returns a reader that has taken in the journal of the run in dir.
func Read(dir string) (*Reader, error) {
	r := &Reader{NewState(dir), journal.Reader{Dir: dir}}
	if err := r.Update(); err != nil {
		return nil, err
	}
	return r, nil
}

// Update takes in the events that were appended since the last call.
func (r *Reader) Update() error { return r.file.Update(r.Add) }
