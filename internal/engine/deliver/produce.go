package deliver

import (
	"cmp"
	"context"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
)

// Draft is the commit message and the doubts that a workflow supplies for its result.
type Draft struct {
	Message string
	// Doubts lists reasons why the result is unverified even if its check is green.
	Doubts []string
}

// Produce makes files the run's result, and puts the change on the run's branch. A change to a file that the user had
// not committed gets no branch, since git push --all would send that file. It is safe to repeat.
func (dv *Deliverer) Produce(ctx context.Context, checked check.Outcome, files git.Snapshot, draft Draft) (err error) {
	// Unverified work may become a result, because the result records each reason why it is unverified.
	pass, passed := checked.Pass(checked.NeededWaiver())
	if !passed {
		return engine.Halted(journal.Failed, "%s", checked.Trouble())
	}
	gate := checked.Gate()
	if gate.Colour != journal.Green {
		draft.Doubts = append(draft.Doubts, "the gate "+gate.Trouble())
	}
	if checked.IsUntested() {
		draft.Doubts = append(draft.Doubts, check.Untested)
	}
	result := journal.Result{
		OldFailures: gate.OldFailures(), LeftOut: checked.LeftOut(),
		Message: dv.log.Secrets.Mask(draft.Message), Gates: gate.Ran(), Tolerated: gate.Commands(journal.RedBefore),
		Doubt: strings.Join(engine.Distinct(draft.Doubts, []string{dv.start.Doubt}), "; "),
	}
	if have := dv.result(); have != nil && have.Tree == files.Tree && have.Doubt == result.Doubt {
		return nil
	}
	result.Snapshot, err = dv.commitOnce(ctx, "result", files.Tree, result.Message, dv.start.Files().Commit)
	if err != nil {
		return err
	}
	result.Update, err = dv.trees.Project.Updates(ctx, files)
	if err != nil {
		return err
	}
	tip, carried, err := dv.branchCommit(ctx, result)
	if err != nil {
		return err
	}
	result.Tip, result.Branch = tip.Commit, dv.start.Ref(tipRef)
	if len(carried) == 0 {
		result.Branch, err = dv.setRunBranch(ctx, pass, files, result.Tip, dv.earlierTip())
	} else {
		err = dv.dropRunBranch(ctx)
	}
	if err != nil {
		return err
	}
	text := "the result is " + result.Where()
	if len(carried) > 0 {
		text += ", and on no branch that a push could send, since it changes your uncommitted " + render.Few(carried)
	}
	_, err = dv.log.Append(journal.Event{Type: journal.Produced, Result: &result, Text: text})
	return err
}

// tipRef names the git ref that keeps the commit of branchCommit safe from git gc.
const tipRef = "branch"

// earlier returns the run's last result, even if work on it has begun again since, or nil.
func (dv *Deliverer) earlier() *journal.Result {
	return engine.Look(dv.log, func(s *runstate.State) *journal.Result { return s.Branch })
}

// earlierTip is where the run left its branch, or "".
func (dv *Deliverer) earlierTip() string {
	if earlier := dv.earlier(); earlier != nil {
		return cmp.Or(earlier.Tip, earlier.Commit)
	}
	return ""
}

// dropRunBranch removes the branch of an earlier result, which would pass for this one.
func (dv *Deliverer) dropRunBranch(ctx context.Context) error {
	if earlier := dv.earlier(); earlier != nil {
		return dv.trees.DropBranch(ctx, earlier)
	}
	return nil
}

// branchCommit returns the result's change as one commit, for git cherry-pick and its like. Of the files that the user
// had not committed, its history holds only those that the run changed. carried names them.
func (dv *Deliverer) branchCommit(
	ctx context.Context, result journal.Result,
) (tip git.Snapshot, carried []string, err error) {
	repo, start := dv.repo, dv.start.Files()
	if start.Commit == dv.start.Head {
		return result.Snapshot, nil, nil
	}
	changed, err := dv.repo.Changed(ctx, start, result.Snapshot)
	if err != nil {
		return tip, nil, err
	}
	parent, carried, err := repo.WithUncommitted(ctx, dv.start.Head, start.Commit, changed)
	if err != nil {
		return tip, nil, err
	}
	files, err := repo.Overlay(ctx, parent.Commit, result.Commit, changed)
	if err != nil {
		return tip, nil, err
	}
	tip, err = dv.commitOnce(ctx, tipRef, files.Tree, result.Message, parent.Commit)
	return tip, carried, err
}

// commitOnce commits tree, and points the run's ref of that name at the commit. If the ref has a commit of the same
// tree from before a crash, that one is reused, so that a branch which points at it is still recognised as the
// run's.
func (dv *Deliverer) commitOnce(ctx context.Context, name, tree, message, parent string) (git.Snapshot, error) {
	commit, err := dv.repo.Resolve(ctx, dv.start.Ref(name))
	if err == nil && commit.Tree == tree {
		return commit, nil
	}
	// The ref's old commit is kept under another ref, because the journal still refers to it as an earlier result.
	if err == nil {
		if err := dv.refs.Keep(ctx, "earlier/"+commit.Commit[:12], commit); err != nil {
			return commit, err
		}
	}
	commit, err = dv.repo.CommitTree(ctx, tree, message, parent)
	if err != nil {
		return commit, err
	}
	return commit, dv.refs.Keep(ctx, name, commit)
}
