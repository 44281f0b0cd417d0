package runstate

import (
	"slices"
	"time"

	"agent-team/internal/journal"
)

// Busy is a call or a command that has begun and not ended.
type Busy struct {
	Job   journal.JobID
	Step  string        // a call's Step, or a command's Kind
	Call  *journal.Call // nil for a command
	What  string        // the latest tool, if the member tells of them, or the command
	Since time.Time

	log string // of a command
}

// Busy returns what is under way, oldest first. A run without an engine has nothing.
func (s *State) Busy() (open []Busy) {
	if !s.Status.Live() {
		return nil
	}
	for _, e := range s.Events {
		open = busyAfter(open, e)
	}
	// A new plan or a retry withdraws a request without an answer.
	return slices.DeleteFunc(open, func(b Busy) bool {
		return b.Call != nil && b.Call.Request != nil && !slices.ContainsFunc(s.Requests(), func(e journal.Event) bool { return e.Call == b.Call })
	})
}

// busyAfter returns what is under way once e has happened.
func busyAfter(open []Busy, e journal.Event) []Busy {
	call := func(id string) func(Busy) bool {
		return func(b Busy) bool { return b.Call != nil && b.Call.ID == id }
	}
	switch a := e.Activity; {
	case e.Type == journal.Resumed: // the earlier engine took its processes with it
		return slices.DeleteFunc(open, func(b Busy) bool { return b.Call == nil || b.Call.Request == nil })
	case e.Type == journal.CallStarted || e.Type == journal.Asked:
		return append(slices.DeleteFunc(open, call(e.Call.ID)), Busy{Job: e.Job, Step: string(e.Call.Step), Call: e.Call, Since: e.Time})
	case e.Type == journal.CallFinished || e.Type == journal.CallFailed || e.Type == journal.Answered:
		return slices.DeleteFunc(open, call(e.Call.ID))
	case a == nil:
	case a.Call != "":
		if i := slices.IndexFunc(open, call(a.Call)); i >= 0 {
			open[i].What = a.What
		}
	case a.What != "":
		return append(open, Busy{Job: a.Job, Step: a.Kind, What: a.What, Since: e.Time, log: a.Log})
	default:
		return slices.DeleteFunc(open, func(b Busy) bool { return b.Call == nil && b.Job == a.Job && b.log == a.Log })
	}
	return open
}
