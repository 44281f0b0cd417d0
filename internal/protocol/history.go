package protocol

import (
	"agent-team/internal/run"
	"agent-team/internal/stats"
)

// recentRuns bounds what is read for a brief, so that a long history does not hold up planning.
const recentRuns = 50

// pastRuns is how members have done lately, in any of the user's projects. It is read once for all of a pass's briefs.
func (e *engine) pastRuns() *stats.Stats {
	if e.past != nil {
		return e.past
	}
	var runs []stats.Cases
	for cases, err := range run.Gather(e.Recent(recentRuns), stats.CasesOf) {
		if err == nil { // team stats names a damaged journal; a plan does without it
			runs = append(runs, cases)
		}
	}
	e.past = new(stats.Of(runs))
	return e.past
}
