package task

import (
	"context"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/engine/deliver"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/squad"
	"agent-team/internal/workflow"
)

// ApplyPartial gates and applies the subtasks that passed, of a run that has no result. Its outcome stays.
func ApplyPartial(ctx context.Context, p workflow.Parts) error {
	f, r := newFlow(p), p.Run
	f.agreed.plan = engine.Look(r, (*runstate.State).Adopted)
	parts := f.passedSubtasks()
	if len(parts) == 0 {
		return fail.Usage("no subtask of run %s has passed, so there is nothing to apply", r.Run).
			Hint("see what to do: team status %s", r.Run)
	}
	merged, err := f.integrator.opener.merge(ctx, f.agreed.heads(parts))
	if err != nil {
		return err
	}
	if len(merged.Conflicts) > 0 {
		const conflict = "not applied: the subtasks that passed conflict in %s; nothing was written"
		return engine.Halted(journal.Done, conflict, render.Few(merged.Conflicts)).
			Hint("take the run to its end, where the reconciler mends that: team status %s", r.Run)
	}
	if err := f.gates.takeBaseline(ctx); err != nil {
		return err
	}
	earlier, err := f.integrator.opener.merge(ctx, f.lastApplied(parts))
	if err != nil {
		return err
	}
	part := deliver.Part{Work: merged.Snapshot, Earlier: earlier.Snapshot, Tolerated: f.gates.allRed()}
	for _, s := range parts {
		part.Subtasks = append(part.Subtasks, s.ID)
	}
	part.Gates, err = f.partGates(ctx, parts, merged.Snapshot)
	if err != nil {
		return err
	}
	return p.Delivery.ApplyPart(ctx, part)
}

// passedSubtasks lists, in order, the subtasks that passed along with all that they depend on.
func (f *flow) passedSubtasks() []plan.Subtask {
	if f.agreed.plan == nil {
		return nil
	}
	var parts []plan.Subtask
	for _, s := range f.agreed.plan.Ordered() {
		lacking := func(id string) bool { return !includes(parts, id) }
		if f.run.Job(journal.JobID(s.ID)).Status.Passed() && !slices.ContainsFunc(s.DependsOn, lacking) {
			parts = append(parts, s)
		}
	}
	return parts
}

func includes(subtasks []plan.Subtask, id string) bool {
	return slices.ContainsFunc(subtasks, func(s plan.Subtask) bool { return s.ID == id })
}

// lastApplied returns the commits of those of the subtasks that were applied before, as they were then.
func (f *flow) lastApplied(subtasks []plan.Subtask) []string {
	brought := engine.Look(f.run, func(s *runstate.State) map[journal.JobID]git.Snapshot { return s.Brought })
	var commits []string
	for _, s := range subtasks {
		if commit := brought[journal.JobID(s.ID)].Commit; commit != "" {
			commits = append(commits, commit)
		}
	}
	return commits
}

// partGates are the gates for work, which is the merge of parts.
func (f *flow) partGates(ctx context.Context, parts []plan.Subtask, work git.Snapshot) ([]string, error) {
	r, project := f.run, f.gates.trees.Project
	// The plan's own test of the whole may well need what is missing, unless nothing is.
	gates := engine.Distinct(f.gates.subtaskGates(parts...), workspace.Texts(project.Commands().Gates.Integration))
	if len(parts) == len(f.agreed.plan.Subtasks) {
		gates = engine.Distinct(gates, []string{f.agreed.plan.IntegrationTest})
	}
	f.agreed.squads = engine.Look(r, func(s *runstate.State) []squad.Squad { return s.Squads })
	for _, sq := range f.agreed.provable() {
		// A whole half must pass its acceptance, unless it has, or that cannot be run.
		status := r.Job(journal.SquadJob(sq.ID)).Status
		whole := !slices.ContainsFunc(f.agreed.lane(sq.ID), func(s plan.Subtask) bool { return !includes(parts, s.ID) })
		if whole && status != journal.Verified && status != journal.Unverified {
			gates = engine.Distinct(gates, []string{sq.Acceptance})
		}
	}
	changed, err := r.Changed(ctx, r.Base, work)
	if err != nil {
		return nil, err
	}
	found, err := project.FoundGates(ctx, changed)
	if err != nil {
		return nil, err
	}
	gates = engine.Distinct(gates, found)
	whole := workspace.Gates{Paths: f.gates.scopesOf(&job{parts: parts, clean: true})}
	return slices.DeleteFunc(gates, func(command string) bool { return whole.Skips(command, changed) }), nil
}
