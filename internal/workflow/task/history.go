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
	stats, _ := history.Survey{Home: b.world.Home, Limit: recentRuns}.Stats() // team stats names damaged journals
	b.past = &stats
	return b.past
}
