package task

import (
	"agent-team/internal/history"
)

// recentRuns bounds what is read for a brief, so that a long history does not hold up planning.
const recentRuns = 50

// pastRuns is how members have done lately, in any of the user's projects. It is read once for all of a pass's briefs.
func (b *briefer) pastRuns() *history.Stats {
	if b.past != nil {
		return b.past
	}
	var runs []history.Cases
	for cases, err := range history.Gather(history.Survey{Home: b.run.World.Home, Limit: recentRuns}, history.CasesOf) {
		if err == nil { // team stats names a damaged journal; a plan does without it
			runs = append(runs, cases)
		}
	}
	b.past = new(history.Of(runs))
	return b.past
}
