package launch

import (
	"context"

	"agent-team/internal/cli/lookup"
	"agent-team/internal/engine"
	"agent-team/internal/runstate"
	"agent-team/internal/workflow"
	"agent-team/internal/workflow/task"
)

// Drive takes the run as far as it can go, with what comes before and after its kind's own steps.
// After a review with --fix it returns the run that is to fix the findings, locked and not yet driven.
// Otherwise next.Run is nil.
func Drive(ctx context.Context, p workflow.Parts) (next workflow.Parts, err error) {
	k, err := lookup.KindOf(p.Run)
	if err != nil {
		return next, err
	}
	r, own := p.Run, k.Pass
	k.Pass = func(ctx context.Context, p workflow.Parts) error {
		if engine.Look(r.Journal, func(s *runstate.State) bool { return s.Reconciling }) {
			return task.Reconcile(ctx, p)
		}
		if err := r.Dequeue(ctx, task.After); err != nil {
			return err
		}
		if err := p.Checks.Inherit(ctx); err != nil {
			return err
		}
		err := own(ctx, p)
		if r.Review != nil && r.Review.Fix {
			next, err = thenFix(ctx, r, err)
		}
		return err
	}
	err = k.Drive(ctx, p)
	return next, err
}
