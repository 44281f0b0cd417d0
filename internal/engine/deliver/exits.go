package deliver

import (
	"context"
	"fmt"

	"agent-team/internal/engine/check"
	"agent-team/internal/engine/workspace"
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

// commitHere makes the planned commit on the user's own branch, and returns it.
func (dv *Deliverer) commitHere(ctx context.Context, pass check.Pass, plan git.PlannedCommit, message string) (string, error) {
	if err := pass.Allows(plan.Files); err != nil {
		return "", err
	}
	hooks, cancel := dv.withinHookTime(ctx)
	defer cancel()
	return dv.repo.CommitChange(hooks, plan.From, plan.To, dv.log.Secrets.Mask(message))
}

// commitThere commits the files of place on a branch that is not checked out. The user's hooks run in the worktree
// space.
func (dv *Deliverer) commitThere(
	ctx context.Context, pass check.Pass, space *workspace.Workspace, c pendingCommit, place workspace.Place,
) error {
	if err := pass.Allows(place.Files); err != nil {
		return err
	}
	hooks, cancel := dv.withinHookTime(ctx)
	defer cancel()
	return space.CommitOn(hooks, c.Name, place, dv.log.Secrets.Mask(c.text))
}

// advanceBranch puts a commit back on the branch, after checkEdited took it off and it has passed.
func (dv *Deliverer) advanceBranch(ctx context.Context, pass check.Pass, c pendingCommit, made git.Snapshot) error {
	if err := pass.Allows(made); err != nil {
		return err
	}
	return dv.repo.MoveBranch(ctx, c.Name, made.Commit, c.parent.Commit)
}

// Push sends a commit to a remote's branch, and never by force.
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
	return dv.repo.Push(ctx, remote, files.Commit, branch)
}
