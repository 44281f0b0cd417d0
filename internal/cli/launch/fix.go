package launch

import (
	"context"
	"errors"

	"agent-team/internal/cli/lookup"
	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/workflow"
	"agent-team/internal/workflow/task"
)

// Drive takes the run as far as it can go. After a review with --fix it also returns the run
// that is to fix the findings, locked and not yet driven. Otherwise next.Run is nil.
func Drive(ctx context.Context, p workflow.Parts) (next workflow.Parts, err error) {
	k, err := lookup.KindOf(p.Run)
	if err != nil {
		return next, err
	}
	if review := k.Pass; p.Run.Review != nil && p.Run.Review.Fix {
		// Before the review ends, so that whoever sees its end is told of the next run.
		k.Pass = func(ctx context.Context, p workflow.Parts) (err error) {
			verdict := review(ctx, p)
			halt, halted := errors.AsType[*engine.Halt](verdict)
			if verdict != nil && (!halted || halt.Status != journal.Failed) {
				return verdict
			}
			if next, err = createFix(ctx, p.Run); err != nil {
				return err
			}
			if id := engine.Look(p.Run, func(s *runstate.State) string { return s.FixRun }); halted && id != "" {
				halt.Hints = []string{"see how far their fixes are: team status " + id}
			}
			return verdict
		}
	}
	return next, k.Drive(ctx, p)
}

// createFix records the run that fixes the review's findings, with what is left of the review's limits. It does so once.
func createFix(ctx context.Context, review *engine.Run) (none workflow.Parts, _ error) {
	s := lookup.StateOf(review)
	order, needed, err := task.Fix(s)
	if err != nil || !needed || s.FixRun != "" {
		return none, err
	}
	if err := call.WithinLimits(s, review.Roster.Rules); err != nil {
		return none, err
	}
	order.Repo, order.Roster = review.Repo, review.Roster
	order.Options.WaitForReset = s.Start.Options.WaitForReset
	if s.Start.Options.BudgetUSD != nil {
		order.Options.BudgetUSD = new(*s.Budget() - s.Spent())
	}
	if limit := s.Start.Options.MaxCalls; limit > 0 {
		order.Options.MaxCalls = limit - s.Calls
	}
	next, err := workflow.Create(ctx, review.World, order, roster.Staff.CheckQuick)
	if err != nil {
		return none, err
	}
	_, err = review.Append(journal.Event{Type: journal.Fixing, Facts: []string{next.Run.Run}})
	return next, err
}
