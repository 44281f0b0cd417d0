package runstate

import (
	"slices"
	"time"

	"agent-team/internal/journal"
)

// TimeSpent splits ActiveTime by what the run was waiting for. A moment in which several
// things went on counts for the first of them here, so work that is done ahead takes no time.
type TimeSpent struct {
	Person, Models, Gates, Setup, Engine time.Duration
}

// ActiveTime is how long an engine has been at the run. It leaves out the time in a queue, and between a stop and its resume.
func (s *State) ActiveTime() time.Duration { return s.TimeSpent().Total() }

// Total is all the parts together.
func (t TimeSpent) Total() time.Duration { return t.Person + t.Models + t.Gates + t.Setup + t.Engine }

// TimeSpent says where ActiveTime went.
func (s *State) TimeSpent() (spent TimeSpent) {
	var open []Busy
	var running, paused bool
	for i, e := range s.Events {
		if running && e.Type != journal.Resumed {
			*spent.share(open, paused) += e.Time.Sub(s.Events[i-1].Time)
		}
		if e.Type == journal.Dequeued {
			spent = TimeSpent{}
		}
		if e.Type == journal.CallStarted || e.Type == journal.Settled || e.Type == journal.Opened {
			// A request that was withdrawn has no end of its own.
			open = slices.DeleteFunc(open, func(b Busy) bool { return b.Job == e.Job && b.Call != nil && b.Call.Request != nil })
		}
		open = busyAfter(open, e)
		running = e.Type == journal.Started || e.Type == journal.Resumed || running && e.Type != journal.Ended
		paused = e.Type == journal.Paused || paused && e.Type != journal.CallStarted && e.Type != journal.Resumed
	}
	if s.Status.Live() {
		*spent.share(open, paused) += time.Since(s.Events[len(s.Events)-1].Time)
	}
	return spent
}

// share returns the part that a moment counts for. To wait for a model's limit to reset is to wait for the model.
func (t *TimeSpent) share(open []Busy, paused bool) *time.Duration {
	switch {
	case slices.ContainsFunc(open, func(b Busy) bool { return b.Call != nil && b.Call.Member == journal.Person }):
		return &t.Person
	case paused, slices.ContainsFunc(open, func(b Busy) bool { return b.Call != nil }):
		return &t.Models
	case slices.ContainsFunc(open, func(b Busy) bool { return b.Step != "setup" }):
		return &t.Gates
	case len(open) > 0:
		return &t.Setup
	default:
		return &t.Engine
	}
}
