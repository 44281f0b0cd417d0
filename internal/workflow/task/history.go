package task

import (
	"agent-team/internal/history"
)

// recentRuns bounds what is read for a brief, so that a long history does not hold up planning.
const recentRuns = 50

// pastRuns is how members have done lately, in any of the user's projects. It is read once for all of a pass's briefs.
func (e *runner) pastRuns() *history.Stats {
	if e.past != nil {
		return e.past
	}
	var runs []history.Cases
	for cases, err := range history.Gather(history.Survey{Home: e.run.World.Home, Limit: recentRuns}, history.CasesOf) {
		if err == nil { // team stats names a damaged journal; a plan does without it
			runs = append(runs, cases)
		}
	}
	e.past = new(history.Of(runs))
	return e.past
}
