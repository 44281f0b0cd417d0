package task

import (
	"cmp"
	"context"
	"errors"

	"agent-team/internal/engine"
	"agent-team/internal/engine/deliver"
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
	err = reconcile(ctx, p)
	halt, halted := errors.AsType[*engine.Halt](err)
	if err != nil && (!halted || halt.Status == journal.Stopped) {
		return err
	}
	if halted && halt.Status != journal.Done {
		halt.Status, halt.Reason = journal.Done, "not applied: "+halt.Reason+"; the result stays on branch "+result.Branch
		halt.Hints = append(halt.Hints, "try again: team apply --reconcile "+p.Run.Run)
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

func reconcile(ctx context.Context, p workflow.Parts) error {
	f, r := newFlow(p), p.Run
	f.agreed.plan = cmp.Or(engine.Look(r, (*runstate.State).Adopted), &plan.Plan{})
	clash, err := p.Delivery.Clash(ctx)
	if err != nil || clash == nil {
		return err
	}
	j := &job{
		Scope: r.Scope(journal.Applying).On(clash.Files.Tree, clash.Merge.Tree).In("round", engine.Look(r, failedApplies)),
		step:  journal.StepReconcile, space: p.Trees.Workspace(journal.Applying), parts: f.agreed.plan.Ordered(),
		clean: true, gates: clash.Gates, tolerated: clash.Tolerated,
	}
	in := f.integrator
	err = in.opener.open(ctx, j, func() (opening, error) {
		return opening{base: clash.Merge.Snapshot, work: clash.Merge}, nil
	})
	if err != nil {
		return err
	}
	sound, err := in.gates.gateMerge(ctx, j)
	if err == nil && sound {
		sound, err = in.verifier.recheck(ctx, j, j.Scope)
	}
	if err == nil && !sound {
		err = in.reworker.reconcile(ctx, j, max(1, f.rules.MaxReworkCycles))
	}
	if halt, ok := errors.AsType[*engine.Halt](err); ok && halt.Status == journal.Failed {
		return cmp.Or(settle(r, j.Job, journal.Outcome{Status: halt.Status, Reason: halt.Reason}), err)
	} else if err != nil {
		return err
	}
	outcome := journal.Outcome{Status: journal.Verified}
	if j.tries > 0 {
		outcome.Reason = "merged with your files by " + r.Job(j.Job).Executor + ", and passed by " + j.verifier
	}
	if err := settle(r, j.Job, outcome); err != nil {
		return err
	}
	return p.Delivery.ApplyReconciled(ctx, deliver.Reconciled{Files: clash.Files, Merged: j.head})
}

// failedApplies counts the reconciliations that failed. Asked again, the reconciler starts afresh.
func failedApplies(s *runstate.State) (n int) {
	for _, e := range s.Events {
		if e.Job == journal.Applying && e.Type == journal.Settled && e.Outcome.Status == journal.Failed {
			n++
		}
	}
	return n
}
