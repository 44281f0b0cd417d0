package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"agent-team/internal/store"
)

// Worktree is a folder in which a member works. One goroutine uses it at a time.
//
// The member can write the folder and its admin folder, so the engine believes
// neither: it uses the repository's common git folder and an index of its own,
// kept in a hidden folder beside Dir.
type Worktree struct {
	Dir string

	repo  *Repo
	state string // the engine's private folder
	files checkout
}

// everyChange are the settings under which git notices an edit that keeps a file's size and time.
var everyChange = []string{"core.trustCtime=true", "core.checkStat=default"}

// Worktree returns the handle of the worktree at dir. It creates nothing.
func (r *Repo) Worktree(dir string) *Worktree {
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	state := filepath.Join(filepath.Dir(dir), "."+filepath.Base(dir)+".state")
	files := newCheckout(r.git.config(everyChange...), r.CommonDir, dir, filepath.Join(state, "index"))
	w := &Worktree{Dir: dir, repo: r, state: state, files: files}
	w.readModes()
	return w
}

// digest names a file after a path of any length.
func digest(name string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(name))) }

// readyFile is written last by Create and removed first by Remove.
func (w *Worktree) readyFile() string { return filepath.Join(w.state, "ready") }

// Exists reports whether Create has finished here. What a member does to its git files does not change that.
func (w *Worktree) Exists() bool { return exists(w.readyFile()) && isDir(w.Dir) }

// Create checks out all of commit, detached, with the submodules that the user
// has, and runs no hook. It starts afresh: call it only when Exists is false or
// the files there are not needed. It refuses a folder that holds someone else's files.
func (w *Worktree) Create(ctx context.Context, commit string) error {
	err := w.fill(ctx, commit)
	if err == nil {
		err = w.complete(ctx, commit)
	}
	if err != nil {
		return fmt.Errorf("create worktree %q: %w", w.Dir, err)
	}
	return nil
}

func (w *Worktree) fill(ctx context.Context, commit string) error {
	if err := w.remove(); err != nil {
		return err
	}
	if err := errors.Join(w.makeState(), os.MkdirAll(w.Dir, 0o777)); err != nil {
		return err
	}
	return w.files.restore(ctx, commit)
}

func (w *Worktree) makeState() error {
	err := store.MakeDir(w.state)
	w.readModes()
	return err
}

// complete makes a worktree of a folder that holds commit's files and nothing else.
func (w *Worktree) complete(ctx context.Context, commit string) error {
	if err := w.finishReset(ctx, commit, commit, []string{runDir}); err != nil {
		return err
	}
	return store.Write(w.readyFile(), nil)
}

// Snapshot records the files of the worktree, whatever the member has done with
// git there. It leaves out ignored files, litter, .team/run/, excluded paths and
// the inside of submodules. When nothing differs from parent, it returns parent.
func (w *Worktree) Snapshot(ctx context.Context, parent Snapshot, message string) (Snapshot, error) {
	var tree string
	err := w.persist(ctx, func() (err error) {
		tree, err = w.tree(ctx, parent.Commit)
		return err
	})
	if err != nil {
		return Snapshot{}, fmt.Errorf("snapshot worktree %q: %w", w.Dir, err)
	}
	if tree == parent.Tree {
		return parent, nil
	}
	return w.repo.CommitTree(ctx, tree, message, parent.Commit)
}

func (w *Worktree) tree(ctx context.Context, parent string) (string, error) {
	kept, err := w.kept()
	if err != nil {
		return "", err
	}
	if err := w.files.unlock(); err != nil {
		return "", err
	}
	if !exists(w.files.index) {
		if err := w.files.git.do(ctx, "read-tree", "--end-of-options", parent); err != nil {
			return "", err
		}
	}
	found, err := w.files.scan(ctx)
	if err == nil && w.files.ignoresCase() {
		found, err = w.files.withRespelled(ctx, found)
	}
	if err != nil {
		return "", err
	}
	w.files.vouch(found.changed)
	excluded := newPathSet(kept).covers
	var nested []string
	found.repositories = slices.DeleteFunc(found.repositories, excluded)
	for _, dir := range found.repositories {
		inside, err := filesIn(w.Dir, dir)
		if err != nil {
			return "", err
		}
		nested = append(nested, inside...)
	}
	if nested, err = w.files.notIgnored(ctx, nested); err != nil {
		return "", err
	}
	found.added = append(slices.DeleteFunc(found.added, excluded), slices.DeleteFunc(nested, excluded)...)
	found, err = w.files.withoutLitter(ctx, found, nil)
	if err != nil {
		return "", err
	}
	// A file that a later commit tracks is work, even where setup once made one of that name.
	briefing := newPathSet([]string{runDir}).covers
	return w.files.writeTree(ctx, slices.DeleteFunc(found.removed, briefing),
		slices.Concat(slices.DeleteFunc(found.changed, briefing), found.added))
}

// Reset makes the files commit's. Ignored files, litter, .team/run/ and excluded paths
// stay; other new files go. The member's git is left in working order with HEAD
// detached at head, so its `git status` and `git diff` show the work since then.
func (w *Worktree) Reset(ctx context.Context, commit, head string) error {
	if err := w.persist(ctx, func() error { return w.reset(ctx, commit, head) }); err != nil {
		return fmt.Errorf("reset worktree %q: %w", w.Dir, err)
	}
	return nil
}

func (w *Worktree) reset(ctx context.Context, commit, head string) error {
	kept, err := w.kept()
	if err != nil {
		return err
	}
	if err := w.files.reset(ctx, commit, kept); err != nil {
		return err
	}
	return w.finishReset(ctx, commit, head, kept)
}

func (w *Worktree) finishReset(ctx context.Context, commit, head string, kept []string) error {
	if err := w.eachSubmodule(ctx, func(s submodule) error { return s.reset(ctx, kept) }); err != nil {
		return err
	}
	if err := w.markClean(); err != nil {
		return err
	}
	return w.handOver(ctx, commit, head)
}

// persist runs step, and once more after undoing what can be undone of the
// causes of a failure: a folder made read-only, or an index that a power cut tore.
func (w *Worktree) persist(ctx context.Context, step func() error) error {
	if !w.Exists() {
		return fs.ErrNotExist
	}
	err := step()
	if err == nil || ctx.Err() != nil {
		return err
	}
	makeWritable(w.Dir)
	indexes, _ := fs.Glob(os.DirFS(w.state), "index*") // the pattern is well formed
	if removeEach(w.state, indexes) != nil {
		return err
	}
	return step()
}

// Remove deletes the worktree and its admin folder, and succeeds when they are already gone.
func (w *Worktree) Remove(ctx context.Context) error {
	err := context.Cause(ctx)
	if err == nil {
		err = w.remove()
	}
	if err != nil {
		return fmt.Errorf("remove worktree %q: %w", w.Dir, err)
	}
	return nil
}

func (w *Worktree) remove() error {
	if entries, _ := os.ReadDir(w.Dir); len(entries) > 0 && !exists(w.state) && !exists(w.AdminDir()) {
		return errors.New("the folder holds files and is not one of our worktrees")
	}
	// In this order, what a crash leaves is unfinished to us, invisible to git, and still known to be ours.
	for _, file := range []string{w.readyFile(), filepath.Join(w.AdminDir(), "gitdir"), w.Dir, w.AdminDir(), w.state} {
		if err := removeAll(file); err != nil {
			return err
		}
	}
	return nil
}
