package workspace

import (
	"context"
	"os"

	"agent-team/internal/git"
)

// Folder is a worktree's folder as it was when a call began.
type Folder struct {
	tree *git.Worktree
	held *os.File // while it is open, no new folder can get its identity
}

// Watch takes note of the worktree's folder. The result must be closed.
func (w *Workspace) Watch() (Folder, error) {
	held, err := os.Open(w.Dir)
	return Folder{w.tree, held}, err
}

// Close ends the watch.
func (f Folder) Close() error { return f.held.Close() }

// Vanished reports whether the folder has been removed, even if another has taken its place.
// An agent's tool makes the folders of each file that it writes.
func (f Folder) Vanished() bool {
	was, _ := f.held.Stat() // a folder that cannot be described is the same as no other
	now, _ := os.Stat(f.tree.Dir)
	return !f.tree.Exists() || !os.SameFile(was, now)
}

// StartOver clears away what is left of a worktree that vanished while it was at the place, so that it is made anew.
// Files that were written in its stead are kept in a ref.
func (w *Workspace) StartOver(ctx context.Context, p Place) error {
	if w.tree.Exists() {
		if err := w.rescue(ctx, p.Files); err != nil {
			return err
		}
	}
	defer w.ForgetIfGone()
	return w.remove(ctx)
}

// ForgetIfGone drops what is known of the worktree's files if it is no longer there, so that Enter makes it again.
func (w *Workspace) ForgetIfGone() {
	if !w.tree.Exists() {
		w.Touch()
		w.known, w.displaced = false, git.Snapshot{}
	}
}
