package git

import (
	"context"
	"errors"
	"fmt"
	"os"
)

// Spare is a checkout that was made before it was known whose worktree it would be.
// Git does not know of it, and nobody works in it.
type Spare struct {
	folder *Worktree
	commit string
}

// Spare returns the handle of a spare of commit at dir. It creates nothing.
func (r *Repo) Spare(dir, commit string) Spare { return Spare{r.Worktree(dir), commit} }

// Fill checks out its files.
func (s Spare) Fill(ctx context.Context) error { return s.folder.fill(ctx, s.commit) }

// Remove deletes what is left of the spare.
func (s Spare) Remove() error { return s.folder.remove() }

// CreateFrom is Create that moves a filled spare's files here, and writes only those in which commit differs.
func (w *Worktree) CreateFrom(ctx context.Context, s Spare, commit string) error {
	err := w.takeFiles(s.folder)
	if err == nil && commit != s.commit {
		err = w.files.restore(ctx, commit)
	}
	if err == nil {
		err = w.complete(ctx, commit)
	}
	if err != nil {
		return fmt.Errorf("create worktree %q from a spare: %w", w.Dir, err)
	}
	return nil
}

// takeFiles leaves each private folder in place, so that after a crash both sides are still known to be ours.
func (w *Worktree) takeFiles(from *Worktree) error {
	if err := w.remove(); err != nil {
		return err
	}
	if err := w.makeState(); err != nil {
		return err
	}
	if err := errors.Join(os.Rename(from.files.index, w.files.index), os.Rename(from.Dir, w.Dir)); err != nil {
		return err
	}
	w.files.vouch(nil)
	return nil
}
