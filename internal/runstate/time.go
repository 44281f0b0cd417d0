package runstate

import (
	"time"

	"agent-team/internal/journal"
)

// ActiveTime is how long an engine has been at the run. It leaves out the time in a queue, and between a stop and its resume.
func (s *State) ActiveTime() time.Duration {
	var total time.Duration
	running := false
	for i, e := range s.Events {
		if running && e.Type != journal.Resumed {
			total += e.Time.Sub(s.Events[i-1].Time)
		}
		if e.Type == journal.Dequeued {
			total = 0
		}
		running = e.Type == journal.Started || e.Type == journal.Resumed || running && e.Type != journal.Ended
	}
	if s.Status.Live() {
		total += time.Since(s.Events[len(s.Events)-1].Time)
	}
	return total
}
