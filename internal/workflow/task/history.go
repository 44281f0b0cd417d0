package task

import (
	"agent-team/internal/history"
)

// recentRuns bounds what is read for a brief, so that a long history does not hold up planning.
const recentRuns = 50

// pastRuns returns statistics on how members have done in recent runs, in any of the user's projects. They are read
// once, and reused for later briefs.
func (b *briefer) pastRuns() *history.Stats {
	if b.past != nil {
		return b.past
	}
	// Damaged journals are skipped here. The command team stats reports them.
	stats, _ := history.Survey{Home: b.world.Home, Limit: recentRuns}.Stats()
	b.past = &stats
	return b.past
}
