package workspace

import (
	"context"
	"os"

	"agent-team/internal/git"
)

// Folder identifies the directory that a worktree had when a call began, to detect its removal during the call.
type Folder struct {
	tree *git.Worktree
	// held keeps the directory open, so that a new directory cannot be given the same inode.
	held *os.File
}

// Watch takes note of the worktree's folder. The result must be closed.
func (w *Workspace) Watch() (Folder, error) {
	held, err := os.Open(w.Dir)
	return Folder{w.tree, held}, err
}

// Close ends the watch.
func (f Folder) Close() error { return f.held.Close() }

// Vanished reports whether the directory has been removed, even if another now has its path. That happens because
// an agent's tool for writing files creates any missing directories.
func (f Folder) Vanished() bool {
	// If Stat fails, SameFile returns false, and the directory counts as removed.
	was, _ := f.held.Stat()
	now, _ := os.Stat(f.tree.Dir)
	return !f.tree.Exists() || !os.SameFile(was, now)
}

// StartOver removes what is left of a worktree that vanished during a call, so that it is made again. p is what it
// held before. Any files that were written there since are first saved in a git ref.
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
