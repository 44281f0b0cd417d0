package deliver

import (
	"cmp"
	"context"
	"fmt"

	"agent-team/internal/engine/check"
	"agent-team/internal/git"
	"agent-team/internal/journal"
)

// This file has every function that takes work out of a run: to the user's files, a commit or a remote. Each needs
// the check.Pass for exactly the files that it takes out. A Pass does not cover commit messages or earlier commits,
// so secrets in those are masked or refused here. The linter keeps other files from calling the same git commands.

// writeWork puts work in the user's files.
func (dv *Deliverer) writeWork(ctx context.Context, pass check.Pass, d journal.Delivery) error {
	if err := pass.Allows(d.After); err != nil {
		return err
	}
	return dv.write(ctx, d)
}

// setRunBranch points the run's own branch at tip. tip is the commit from branchCommit, which has the same change
// as files, without the user's other uncommitted edits.
func (dv *Deliverer) setRunBranch(
	ctx context.Context, pass check.Pass, files git.Snapshot, tip, previous string,
) (name string, err error) {
	if err := pass.Allows(files); err != nil {
		return "", err
	}
	leak, err := dv.checks.FirstLeakIn(ctx, tip)
	if err != nil {
		return "", err
	}
	if leak != nil {
		return "", fmt.Errorf("the result is put on no branch, since %w", leak)
	}
	return dv.repo.SetBranch(ctx, "team/"+dv.start.Run, tip, previous)
}

// commitHere commits the draft on the user's own branch, and returns the commit.
func (dv *Deliverer) commitHere(ctx context.Context, plan git.PlannedCommit, draft checkedDraft) (string, error) {
	if err := draft.pass.Allows(draft.Files); err != nil {
		return "", err
	}
	ctx, cancel := dv.trees.WithinGateTime(ctx)
	defer cancel()
	return dv.repo.CommitChange(ctx, plan, dv.masked(draft.Draft), dv.commitMark())
}

// commitThere commits the draft on a branch that is not checked out, and returns the commit.
func (dv *Deliverer) commitThere(ctx context.Context, c pendingCommit, draft checkedDraft) (string, error) {
	if err := draft.pass.Allows(draft.Files); err != nil {
		return "", err
	}
	ctx, cancel := dv.trees.WithinGateTime(ctx)
	defer cancel()
	tip := cmp.Or(c.replaces, c.parent.Commit)
	return dv.repo.CommitOn(ctx, c.Name, tip, c.parent.Commit, dv.masked(draft.Draft))
}

func (dv *Deliverer) masked(draft git.Draft) git.Draft {
	draft.Message = dv.log.Secrets.Mask(draft.Message)
	return draft
}

// Push sends a commit to a remote's branch, once the user's hook has let it, and never by force.
func (dv *Deliverer) Push(ctx context.Context, pass check.Pass, commit, remote, branch string) error {
	files, err := dv.repo.Resolve(ctx, commit)
	if err == nil {
		err = pass.Allows(files)
	}
	if err != nil {
		return err
	}
	leak, err := dv.checks.FirstLeakIn(ctx, files.Commit)
	if err != nil {
		return err
	}
	if leak != nil {
		return leak
	}
	push, err := dv.repo.PlanPush(ctx, files, remote, branch)
	if err != nil || push.IsDone() {
		return err
	}
	if err := dv.trees.RunPushHook(ctx, push); err != nil {
		return err
	}
	return dv.repo.Push(ctx, push)
}
