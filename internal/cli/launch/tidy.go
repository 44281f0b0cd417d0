package launch

import (
	"context"
	"os"
	"path/filepath"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

// tidy removes the worktrees of the project's earlier runs whose results were taken, where nothing in them is unsaved.
// It is only to save disk, so whatever stands in its way leaves that run as it is.
func (l Launcher) tidy(ctx context.Context, project string) {
	entries, _ := os.ReadDir(filepath.Join(l.place.State, "worktrees"))
	for _, entry := range entries {
		dir := filepath.Join(l.place.Home.Runs(), entry.Name())
		if start, err := journal.ReadStart(dir); err != nil || start.Project != project || engine.Live(dir) {
			continue
		}
		earlier, err := runstate.Read(dir)
		if err != nil || !mayBeTaken(earlier.State) {
			continue
		}
		if r, err := engine.Open(ctx, l.place.World(nil), dir); err == nil {
			pool := workspace.NewPool(r)
			if taken, _ := pool.ResultIsElsewhere(ctx); taken {
				_, _ = pool.Clean(ctx)
			}
			r.Close()
		}
	}
}

// mayBeTaken spares a look at the files and branches for a run that has never delivered anything.
func mayBeTaken(s *runstate.State) bool {
	return s.Status == journal.Done && (len(s.Applied) > 0 || s.Branching != nil)
}
