package git

import (
	"context"
	"fmt"
)

// PlannedCommit is what CommitChange would commit for the change between two commits, unless a hook edits it.
type PlannedCommit struct {
	From, To string
	Parent   Snapshot
	Files    Snapshot // the commit itself, if CommitChange has made it already
}

// PlanCommit changes nothing. It fails as CommitChange would when the change touches files with uncommitted edits.
func (r *Repo) PlanCommit(ctx context.Context, from, to string) (PlannedCommit, error) {
	plan := PlannedCommit{From: from, To: to}
	changes, err := r.compare(ctx, from, to)
	if err != nil {
		return plan, err
	}
	head, err := r.Head(ctx)
	if err != nil {
		return plan, err
	}
	dirty, err := r.dirty(ctx, head.Commit, changes)
	if err != nil {
		return plan, err
	}
	if len(dirty) == 0 {
		plan.Parent, err = r.orEmpty(ctx, head.Commit)
		if err == nil {
			plan.Files, err = r.commitWith(ctx, plan.Parent.Commit, changes, "What would be committed")
		}
		return plan, err
	}
	made, err := r.markedCommit(ctx, commitMark(from, to))
	if err != nil {
		return plan, err
	}
	if made == "" {
		return plan, errDirty(dirty)
	}
	plan.Files, err = r.Resolve(ctx, made)
	if err == nil {
		plan.Parent, err = r.orEmpty(ctx, r.parentOf(ctx, made))
	}
	return plan, err
}

func (r *Repo) orEmpty(ctx context.Context, commit string) (Snapshot, error) {
	if commit == "" {
		return r.Empty(ctx)
	}
	return r.Resolve(ctx, commit)
}

// parentOf returns "" for a first commit.
func (r *Repo) parentOf(ctx context.Context, commit string) string {
	parent, _ := r.Resolve(ctx, commit+"^")
	return parent.Commit
}

// Uncommit takes a commit of CommitChange's off the user's branch and out of their index, and leaves their files.
// It does nothing unless HEAD is at that commit.
func (r *Repo) Uncommit(ctx context.Context, commit string) error {
	unlock, err := r.lockFiles(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if head, err := r.Head(ctx); err != nil || head.Commit != commit {
		return err
	}
	changes, err := r.changesIn(ctx, commit)
	if err != nil {
		return err
	}
	for i, c := range changes {
		changes[i].from, changes[i].to = c.to, c.from
	}
	move := []string{"-d", "HEAD", commit}
	if parent := r.parentOf(ctx, commit); parent != "" {
		move = []string{"HEAD", parent, commit}
	}
	git := r.user.config("core.hooksPath=/dev/null")
	if err := git.do(ctx, append([]string{"update-ref", "-m", "team: the commit did not pass"}, move...)...); err != nil {
		return fmt.Errorf("take back commit %.12s: %w", commit, err)
	}
	return r.moveIndex(ctx, changes)
}
