package task

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/engine/deliver"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/runstate"
	"agent-team/internal/workflow"
)

// Reconcile merges a run's result with the user's files, by the reconciler where git cannot, and applies the merge
// once it is gated and verified. It serves every kind of run that has a result. Whatever goes wrong, the result stays.
func Reconcile(ctx context.Context, p workflow.Parts) error {
	result, err := p.Delivery.Result()
	if err != nil {
		return err
	}
	err = reconcile(ctx, p, result)
	halt, halted := errors.AsType[*engine.Halt](err)
	if err != nil && (!halted || halt.Status == journal.Stopped) {
		return err
	}
	if halted && halt.Status != journal.Done {
		halt.Status, halt.Reason = journal.Done, "not applied: "+halt.Reason+"; the result stays "+result.Where()
		halt = halt.Offer(fail.Reconcile.On(p.Run.Run), "try again")
	}
	if result.Doubt == "" {
		return err
	}
	if !halted {
		return engine.Halted(journal.Unverified, "%s", result.Doubt)
	}
	halt.Status = journal.Unverified
	return halt
}

func reconcile(ctx context.Context, p workflow.Parts, result journal.Result) error {
	f, r := newFlow(p), p.Run
	f.agreed.plan = cmp.Or(engine.Look(r.Journal, (*runstate.State).Adopted), &plan.Plan{})
	to, err := reconcileTo(ctx, r)
	if err != nil {
		return err
	}
	current, err := p.Delivery.MergeWithFiles(ctx, to)
	if err != nil || current == nil {
		return err
	}
	j := &job{
		step: journal.StepReconcile, space: p.Trees.Workspace(journal.Applying), parts: f.agreed.plan.Ordered(),
		work: check.Whole().Reconciled(true), isFinal: true, result: result.Snapshot,
	}
	j.Scope, j.onto, err = applyingScope(ctx, r, current)
	if err != nil {
		return err
	}
	needless, outdated, err := isOutdated(ctx, p, j, current)
	if err != nil {
		return err
	}
	if outdated {
		j.Scope, j.onto = scopeOfMerge(r, current.Files, current.Merge.Snapshot), current.Files
	}
	err = f.opener.open(ctx, j, func() (opening, error) {
		return opening{base: current.Merge.Snapshot, work: current.Merge}, releaseScripts(ctx, r, current, needless)
	})
	if err != nil {
		return err
	}
	sound, err := f.gates.gateMerge(ctx, j)
	if err == nil && sound {
		sound, err = f.verifier.recheck(ctx, j, j.Scope)
	}
	if err == nil && !sound {
		err = f.reworker.reconcile(ctx, j, max(1, f.rules.MaxReworkCycles))
	}
	if halt, ok := errors.AsType[*engine.Halt](err); ok && halt.Status == journal.Failed {
		return cmp.Or(settle(r.Journal, j.Job, journal.Outcome{Status: halt.Status, Reason: halt.Reason}), err)
	} else if err != nil {
		return err
	}
	outcome := journal.Outcome{Status: journal.Verified}
	if j.tries > 0 {
		outcome.Reason = "merged with your files by " + r.Job(j.Job).Executor + ", and passed by " + j.verifier
	}
	if doubt := j.doubt(); doubt != "" {
		outcome = journal.Outcome{Status: journal.Unverified, Reason: doubt}
	}
	if err := settle(r.Journal, j.Job, outcome); err != nil {
		return err
	}
	return p.Delivery.ApplyReconciled(ctx, deliver.Reconciled{Files: j.onto, Merged: j.head}, to)
}

// reconcileTo returns the branch and commit that the user was on when they asked for the reconciliation. A journal
// of format 1 does not record that, so their current branch and commit are used.
func reconcileTo(ctx context.Context, r *engine.Run) (journal.Destination, error) {
	asked := engine.Look(r.Journal, func(s *runstate.State) journal.Event { return s.Last("", journal.Reconciling) })
	if asked.Destination != nil {
		return *asked.Destination, nil
	}
	head, err := r.Repo.Head(ctx)
	return journal.DestinationAt(head), err
}

// applyingScope returns the scope for merging the result with the user's files, and the snapshot of those files. A
// merge that was begun for this result is continued after a resume, and also if the user has since edited none of
// the files that the result changes. It is looked up in the journal: merging again would give a different tree,
// because git writes the ids of new commits into conflict markers.
func applyingScope(
	ctx context.Context, r *engine.Run, current *deliver.FilesMerge,
) (engine.Scope, git.Snapshot, error) {
	state := r.State()
	opened := state.Last(journal.Applying, journal.Opened)
	if opened.Seq > state.Last("", journal.Produced).Seq {
		files, err := filesMergedIn(ctx, r, opened)
		if err != nil {
			return engine.Scope{}, files, err
		}
		scope := scopeOfMerge(r, files, *opened.Base)
		isResume := opened.Seq > state.Last("", journal.Reconciling).Seq
		_, begun := scope.Finished("opened")
		if begun && (isResume || files.Tree == current.Files.Tree) {
			return scope, files, nil
		}
		if begun && opened.Seq > state.Last(journal.Applying, journal.Settled).Seq {
			if apart, err := editedApart(ctx, r, files, current); err != nil || apart {
				return scope, files, err
			}
		}
	}
	return scopeOfMerge(r, current.Files, current.Merge.Snapshot), current.Files, nil
}

func scopeOfMerge(r *engine.Run, files, merge git.Snapshot) engine.Scope {
	return r.Scope(journal.Applying).On(files.Tree, merge.Tree).In("round", engine.Look(r.Journal, failedApplies))
}

// isOutdated reports whether the user's later edits have made the merge that j continues not worth paying for. Either
// it is needless, since the result now passes together with their files, or it could no longer be applied to them.
func isOutdated(
	ctx context.Context, p workflow.Parts, j *job, current *deliver.FilesMerge,
) (needless, outdated bool, err error) {
	if j.onto.Tree == current.Files.Tree {
		return false, false, nil
	}
	if len(current.Merge.Conflicts) == 0 {
		plain := check.Subject{
			Job: journal.Integration, Files: current.Merge.Snapshot, Work: check.Whole(),
			Onto: current.Files, Of: j.result,
		}
		checked, err := p.Checks.Check(ctx, plain)
		if err != nil {
			return false, false, err
		}
		if _, passed := checked.Pass(checked.NeededWaiver()); passed {
			return true, true, nil
		}
	}
	later, err := p.Run.Repo.Replay(ctx, current.Files.Commit, j.onto.Commit, p.Run.Job(j.Job).Head.Commit)
	return false, len(later.Conflicts) > 0, err
}

// filesMergedIn returns the user's files as they were when this merge with them was opened. They are the first parent
// of the merge commit.
func filesMergedIn(ctx context.Context, r *engine.Run, opened journal.Event) (git.Snapshot, error) {
	return r.Repo.Resolve(ctx, opened.Base.Commit+"^")
}

// releaseScripts lets go of what was proved on an earlier merge with the user's files, if they have since changed the
// edits that were merged, or made that merge needless. Such a script may demand an edit that they no longer have.
func releaseScripts(ctx context.Context, r *engine.Run, current *deliver.FilesMerge, needless bool) error {
	proved := slices.DeleteFunc(slices.Clone(r.Job(journal.Applying).Findings), func(f journal.Finding) bool {
		return !f.Repro.IsProved()
	})
	if len(proved) == 0 {
		return nil
	}
	files, err := filesMergedIn(ctx, r, r.State().Last(journal.Applying, journal.Opened))
	if err != nil {
		return err
	}
	apart, err := editedApart(ctx, r, files, current)
	if err != nil || apart && !needless {
		return err
	}
	for i, f := range proved {
		proved[i].Repro = f.Repro.Outdated("the user's files have changed since it last ran")
	}
	_, err = r.Append(journal.Event{Type: journal.Noted, Job: journal.Applying, Findings: proved})
	return err
}

// editedApart reports whether the user has, since the given snapshot, edited only files that the result leaves alone.
func editedApart(ctx context.Context, r *engine.Run, files git.Snapshot, current *deliver.FilesMerge) (bool, error) {
	edited, err := r.Repo.Changed(ctx, files, current.Files)
	if err != nil {
		return false, err
	}
	merged, err := r.Repo.Changed(ctx, r.Files(), r.State().Result.Snapshot)
	return !slices.ContainsFunc(edited, func(file string) bool { return slices.Contains(merged, file) }), err
}

// failedApplies counts the failed merges with the user's files. The count is part of the scope, so that asking
// again after a failure gives the reconciler a fresh start.
func failedApplies(s *runstate.State) (n int) {
	for _, e := range s.Events {
		if e.Job == journal.Applying && e.Type == journal.Settled && e.Outcome.Status == journal.Failed {
			n++
		}
	}
	return n
}
