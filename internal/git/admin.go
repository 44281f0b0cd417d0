package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// AdminDir is where git keeps the worktree's HEAD and index. A member's git commands need to write it.
func (w *Worktree) AdminDir() string {
	return filepath.Join(w.repo.CommonDir, "worktrees", "team-"+digest(w.Dir))
}

// handOver writes the admin folder and the .git file anew, as gitrepository-layout(5) describes them.
//
// `git worktree add` cannot mend a worktree, and while it runs, or after it is
// killed, its half-written files make other git commands fail, the user's too.
// Here every file appears whole, and gitdir, by which git notices a worktree, comes last.
func (w *Worktree) handOver(ctx context.Context, commit, head string) error {
	admin := w.AdminDir()
	headID, err := w.repo.objectID(ctx, head)
	if err != nil {
		return err
	}
	if err := w.clearAdmin(); err != nil {
		return err
	}
	if err := ensureFile(filepath.Join(admin, "commondir"), "../.."); err != nil {
		return err
	}
	if err := w.detach(ctx, headID); err != nil {
		return err
	}
	index := filepath.Join(admin, "index")
	if err := copyIndex(w.files.index, index); err != nil {
		return err
	}
	if head != commit {
		// Unstage the work. Given a path, reset changes nothing but the index.
		err := w.files.git.index(index).do(ctx, "reset", "--quiet", "--intent-to-add", "--no-refresh", headID, "--", ":/")
		if err != nil {
			return err
		}
	}
	if err := w.linkToAdmin(); err != nil {
		return err
	}
	return ensureFile(filepath.Join(admin, "gitdir"), filepath.Join(w.Dir, ".git"))
}

// linkToAdmin makes .git the file that leads git to the admin folder, whatever it is now.
func (w *Worktree) linkToAdmin() error {
	return ensureFile(filepath.Join(w.Dir, ".git"), "gitdir: "+w.AdminDir())
}

// clearAdmin drops what the member's git left: locks, settings, a half-done merge.
func (w *Worktree) clearAdmin() error {
	admin := w.AdminDir()
	if !isDir(admin) {
		return errors.Join(os.RemoveAll(admin), os.MkdirAll(admin, 0o777))
	}
	if err := os.Chmod(admin, 0o755); err != nil {
		return err
	}
	names, err := children(admin, ".")
	if err != nil {
		return err
	}
	return removeEach(admin, slices.DeleteFunc(names, func(name string) bool {
		// modules holds the submodules that the project's setup fetched.
		return slices.Contains([]string{"HEAD", "commondir", "gitdir", "modules"}, name)
	}))
}

// detach points the worktree's HEAD at commit, and never through it at a branch.
func (w *Worktree) detach(ctx context.Context, commit string) error {
	admin := w.AdminDir()
	if !isDir(filepath.Join(w.repo.CommonDir, "reftable")) {
		return ensureFile(filepath.Join(admin, "HEAD"), commit)
	}
	// Where refs are kept in tables the file is a placeholder, and only git can write the table.
	err := errors.Join(
		ensureFile(filepath.Join(admin, "HEAD"), "ref: refs/heads/.invalid"),
		os.Mkdir(filepath.Join(admin, "reftable"), 0o777))
	if err != nil {
		return err
	}
	return w.files.git.on(admin, w.Dir).with(engineIdentity...).do(ctx, "update-ref", "--no-deref", "HEAD", commit)
}
