package deliver

import (
	"cmp"
	"context"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

// Draft is what a kind of run knows of its result, besides the files and their check.
type Draft struct {
	Message string
	Doubts  []string // why it is unverified, whatever its check says
}

// Produce makes files the run's result, and puts the change on the run's branch. It is safe to repeat.
func (dv *Deliverer) Produce(ctx context.Context, checked check.Outcome, files git.Snapshot, draft Draft) (err error) {
	pass, passed := checked.Pass(checked.Doubts()) // the result says what is in doubt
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
	var previous string
	if earlier := engine.Look(dv.log, func(s *runstate.State) *journal.Result { return s.Branch }); earlier != nil {
		previous = cmp.Or(earlier.Tip, earlier.Commit)
	}
	result.Tip = tip.Commit
	result.Branch, err = dv.setRunBranch(ctx, pass, files, result.Tip, previous)
	if err != nil {
		return err
	}
	text := "the result is on branch " + result.Branch
	if len(carried) > 0 {
		text += ", which also carries your uncommitted " + strings.Join(carried, ", ")
	}
	_, err = dv.log.Append(journal.Event{Type: journal.Produced, Result: &result, Text: text})
	return err
}

// branchCommit returns the result's change as a commit that may be pushed. Of the files that the user had not
// committed, its history holds only those that the run changed. carried names them.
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
	parent, err = dv.withoutSecrets(ctx, dv.start.Head, parent)
	if err != nil {
		return tip, nil, err
	}
	files, err := repo.Overlay(ctx, parent.Commit, result.Commit, changed)
	if err == nil {
		files, err = dv.withoutSecrets(ctx, parent.Commit, files)
	}
	if err != nil {
		return tip, nil, err
	}
	tip, err = dv.commitOnce(ctx, "branch", files.Tree, result.Message, parent.Commit)
	return tip, carried, err
}

// commitOnce commits tree and keeps it under the run's ref of that name. A commit of
// the same tree from before a crash is used again, so that the branch is still known to be the run's.
func (dv *Deliverer) commitOnce(ctx context.Context, name, tree, message, parent string) (git.Snapshot, error) {
	commit, err := dv.repo.Resolve(ctx, dv.start.Ref(name))
	if err == nil && commit.Tree == tree {
		return commit, nil
	}
	if err == nil { // the journal names it, in an earlier result and in whatever was delivered of that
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
