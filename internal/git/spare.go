package git

import (
	"context"
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"agent-team/internal/store"
)

// Spare is a checkout that was made before it was known whose worktree it would be.
// Git does not know of it, and nobody works in it.
type Spare struct{ w *Worktree }

// Spare returns the handle of the spare at dir. It creates nothing.
func (r *Repo) Spare(dir string) Spare { return Spare{r.Worktree(dir)} }

// Fill checks out commit's files.
func (s Spare) Fill(ctx context.Context, commit string) error {
	if err := s.w.empty(); err != nil {
		return err
	}
	return s.w.files.restore(ctx, commit)
}

// Remove deletes what is left of the spare.
func (s Spare) Remove() error { return s.w.remove() }

// CreateFrom is Create that moves a filled spare's files here, and writes only those in which commit differs.
func (w *Worktree) CreateFrom(ctx context.Context, s Spare, commit string) error {
	if err := w.takeFiles(s.w); err != nil {
		return fmt.Errorf("move %q to %q: %w", s.w.Dir, w.Dir, err)
	}
	return w.complete(ctx, commit)
}

// takeFiles leaves each private folder in place, so that after a crash both sides are still known to be ours.
func (w *Worktree) takeFiles(from *Worktree) error {
	if err := w.remove(); err != nil {
		return err
	}
	if err := store.MakeDir(w.state); err != nil {
		return err
	}
	if err := errors.Join(os.Rename(from.files.index, w.files.index), os.Rename(from.Dir, w.Dir)); err != nil {
		return err
	}
	// Git rereads each file that is as new as the index. None has changed since, so the index may be dated now.
	return unix.Utimes(w.files.index, nil)
}
