package task

import (
	"context"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/engine/deliver"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/workflow"
)

// ApplyPartial gates and applies the subtasks that have passed, in a run that ended without a result. The run's
// status does not change.
func ApplyPartial(ctx context.Context, p workflow.Parts) error {
	f, r := newFlow(p), p.Run
	f.agreed.plan = engine.Look(r.Journal, (*runstate.State).Adopted)
	parts := engine.Look(r.Journal, (*runstate.State).PassedSubtasks)
	if len(parts) == 0 {
		return fail.Usage("no subtask of run %s has passed, so there is nothing to apply", r.Run).
			Hint("see what to do: team status %s", r.Run)
	}
	merged, err := f.opener.merge(ctx, f.agreed.heads(parts))
	if err != nil {
		return err
	}
	if len(merged.Conflicts) > 0 {
		const conflict = "not applied: the subtasks that passed conflict in %s; nothing was written"
		return engine.Halted(journal.Done, conflict, render.Few(merged.Conflicts)).
			Hint("take the run to its end, where the reconciler mends that: team status %s", r.Run)
	}
	earlier, err := f.opener.merge(ctx, f.lastApplied(parts))
	if err != nil {
		return err
	}
	return p.Delivery.ApplyPart(ctx, deliver.Part{Subtasks: idsOf(parts), Work: merged.Snapshot, Earlier: earlier.Snapshot})
}

func includes(subtasks []plan.Subtask, id string) bool {
	return slices.ContainsFunc(subtasks, func(s plan.Subtask) bool { return s.ID == id })
}

// lastApplied returns, for each of the subtasks that an earlier partial apply wrote, the commit that it wrote.
func (f *flow) lastApplied(subtasks []plan.Subtask) []string {
	brought := engine.Look(f.log, func(s *runstate.State) map[journal.JobID]git.Snapshot { return s.Brought })
	var commits []string
	for _, s := range subtasks {
		if commit := brought[journal.JobID(s.ID)].Commit; commit != "" {
			commits = append(commits, commit)
		}
	}
	return commits
}
