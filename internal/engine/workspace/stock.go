package workspace

import (
	"errors"
	"os"
	"path/filepath"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/project/deps"
	"agent-team/internal/runstate"
)

// stock returns where the run keeps its own copy of the user's installed packages, from which worktrees are filled.
// The dot in the folder's name marks it as not a worktree.
func (pr *Project) stock() deps.Stock {
	return deps.Stock{
		Dir:     filepath.Join(pr.start.Worktrees, "_installed.copy"),
		Records: pr.log.Path("installed"),
		// Once the run has a result, it only tests that together with the user's current files. The copy must then
		// follow what they have installed since.
		Follow: engine.Look(pr.log, func(s *runstate.State) bool { return s.Result != nil }),
	}
}

// removeStock deletes the run's copy of the user's packages. A later command that needs the copy makes it again.
func (pr *Project) removeStock() error { return os.RemoveAll(pr.stock().Dir) }

// closeStock deletes the run's copy of the user's packages as the process ends, unless the run still has a
// worktree.
func (pr *Project) closeStock() {
	if pr.owned == nil {
		return
	}
	pr.owned.Close()
	if spaces, err := pr.pool.existing(); err == nil && len(spaces) == 0 {
		// If the copy cannot be removed now, team clean removes it later.
		_ = pr.removeStock()
		// Remove deletes the folder only if it is empty.
		_ = os.Remove(pr.start.Worktrees)
	}
}

// stopIfUnsettled stops the run if err says that the user's packages could not be copied whole, such as during an
// install. Otherwise an executor would be paid to fix failures that a half-installed folder causes.
func stopIfUnsettled(err error) error {
	unsettled, ok := errors.AsType[*deps.Unsettled](err)
	if !ok {
		return err
	}
	halt := engine.Halted(journal.Stopped, "%s", unsettled)
	if unsettled.Lost {
		return halt.Hint("finish installing it; if it is meant to be so, the next try takes it as it is")
	}
	return halt.Hint("let the install end, or end the program that writes there")
}
