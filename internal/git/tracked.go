package git

import (
	"context"
	"fmt"
)

// Holds reports whether every file of commit is known to be unchanged in the worktree. Other files do not count.
func (w *Worktree) Holds(ctx context.Context, commit string) bool {
	_ = w.files.git.do(ctx, "update-index", "-q", "--refresh") // a file that was only touched is not changed
	return w.files.holds(ctx, commit)
}

// RestoreTracked puts commit's files back as they are there, and leaves every other file.
func (w *Worktree) RestoreTracked(ctx context.Context, commit string) error {
	if err := w.persist(ctx, func() error { return w.files.restore(ctx, commit) }); err != nil {
		return fmt.Errorf("put back the files of %q: %w", w.Dir, err)
	}
	return nil
}
