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

// stock is where the run keeps its copy of what the owner has installed. The dot in the name tells it from a worktree.
func (pr *Project) stock() deps.Stock {
	return deps.Stock{
		Dir:     filepath.Join(pr.start.Worktrees, "_installed.copy"),
		Records: pr.log.Path("installed"),
		// What is left to gate is the result together with the owner's files.
		Follow: engine.Look(pr.log, func(s *runstate.State) bool { return s.Result != nil }),
	}
}

// removeStock frees the copy. A later command that needs one takes it again.
func (pr *Project) removeStock() error { return os.RemoveAll(pr.stock().Dir) }

// closeStock leaves the copy for later commands only while the run has a worktree.
func (pr *Project) closeStock() {
	if pr.owned == nil {
		return
	}
	pr.owned.Close()
	if spaces, err := pr.pool.existing(); err == nil && len(spaces) == 0 {
		_ = pr.removeStock()              // team clean removes one that stays
		_ = os.Remove(pr.start.Worktrees) // it goes only when empty
	}
}

// stopIfUnsettled turns the lack of a whole copy into a stop, so that nobody is paid to mend a half-installed folder.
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
