package launch

import (
	"context"
	"errors"
	"time"

	"agent-team/internal/cli/lookup"
	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/workflow"
	"agent-team/internal/workflow/task"
)

// thenFix is given how a review with --fix came out, before that is recorded, so that whoever sees its end is told of the
// next run. It returns that run, if there is one, and how the review ends.
func thenFix(ctx context.Context, review *engine.Run, verdict error) (next workflow.Parts, err error) {
	halt, halted := errors.AsType[*engine.Halt](verdict)
	if verdict != nil && (!halted || halt.Status != journal.Failed) {
		return next, verdict
	}
	if next, err = createFix(ctx, review); err != nil {
		return next, err
	}
	if id := lookup.StateOf(review).FixRun; halted && id != "" {
		halt.Hints = []fail.Hint{fail.Status.On(id).Hint("see how far their fixes are")}
	}
	return next, verdict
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
	order.Repo, order.Roster, order.Asked = review.Repo, review.Roster, &s.Start
	order.Options.WaitForReset = s.Start.Options.WaitForReset
	if s.Start.Options.BudgetUSD != nil {
		order.Options.BudgetUSD = new(*s.Budget() - s.Spent())
	}
	if limit := s.Start.Options.MaxCalls; limit > 0 {
		order.Options.MaxCalls = limit - s.Calls
	}
	if limit := s.Start.Options.MaxTime; limit > 0 {
		order.Options.MaxTime = max(time.Second, (limit - s.ActiveTime()).Round(time.Second))
	}
	next, err := workflow.Create(ctx, review.World, order, roster.Staff.CheckQuick)
	if err != nil {
		return none, err
	}
	_, err = review.Append(journal.Event{Type: journal.Fixing, FixRun: next.Run.Run})
	return next, err
}
