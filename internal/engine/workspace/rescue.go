package workspace

import (
	"context"
	"errors"
	"os"
	"slices"

	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
)

// Lend notes that the user has been given the worktree's path. From then on any change there may be theirs, so it
// is saved in a git ref before each reset.
func Lend(dir string) error { return os.WriteFile(lentMark(dir), nil, 0o600) }

func lentMark(dir string) string { return dir + ".lent" }

func (w *Workspace) isLent() bool {
	_, err := os.Stat(lentMark(w.Dir))
	return err == nil
}

// rescue saves the worktree's files in a git ref before they are overwritten, since the user may have edited them. It
// saves nothing if they are the files that the caller expects there, or files that a ref holds already.
func (w *Workspace) rescue(ctx context.Context, likely git.Snapshot) error {
	found, safe, err := w.inspect(ctx, likely)
	if err == nil && !w.known {
		w.displaced = found
	}
	if err != nil || safe {
		return err
	}
	name := "kept/" + found.Tree[:12]
	if err := w.refs.Keep(ctx, name, found); err != nil {
		return err
	}
	return w.log.Say(journal.Warned, w.job, "the worktree held changes that are in no snapshot; they are kept in %s", w.start.Ref(name))
}

// inspect snapshots the worktree's files. safe reports whether overwriting them would lose nothing: they match the
// snapshot likely, or one that a ref of the run holds.
func (w *Workspace) inspect(ctx context.Context, likely git.Snapshot) (found git.Snapshot, safe bool, err error) {
	found, err = w.tree.Snapshot(ctx, likely, "Found in the worktree")
	if err != nil || found.Tree == likely.Tree {
		return found, true, err
	}
	trees, err := w.repo.TreesOfRefs(ctx, w.start.Ref(""))
	return found, slices.Contains(trees, found.Tree), err
}

// keepLeftOut saves, in a git ref, the files that a worker wrote but that snapshots leave out, such as ignored
// ones. They would otherwise be lost when the worktree is removed.
func (w *Workspace) keepLeftOut(ctx context.Context, work git.Snapshot) error {
	left, err := w.tree.LeftOut(ctx)
	if err != nil || len(left) == 0 {
		return err
	}
	const warning = "written, but left out of the result as ignored or as brought by project.copy or setup: %s (%s)"
	with, err := w.tree.SnapshotWith(ctx, work, left)
	if errors.Is(err, git.ErrTooMuch) {
		if err := w.tree.NoteUnsaved(left); err != nil {
			return err
		}
		where := "too much to keep, so it lasts only as long as " + w.Dir
		return w.log.Say(journal.Warned, w.job, warning, render.Few(left), where)
	}
	if err != nil {
		return err
	}
	name := "left-out/" + with.Tree[:12]
	if err := w.refs.Keep(ctx, name, with); err != nil {
		return err
	}
	return w.log.Say(journal.Warned, w.job, warning, render.Few(left), "kept in "+w.start.Ref(name))
}
