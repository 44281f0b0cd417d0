package task

import (
	"context"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/squad"
	"agent-team/internal/workflow"
)

// ApplyPartial gates and applies the subtasks that passed, of a run that has no result. The run's own outcome stays.
func ApplyPartial(ctx context.Context, p workflow.Parts) error {
	f, r := newFlow(p), p.Run
	f.agreed.plan = engine.Look(r, (*runstate.State).Adopted)
	var parts []plan.Subtask
	var ids []string
	if f.agreed.plan != nil {
		for _, s := range f.agreed.plan.Ordered() {
			lacking := func(id string) bool { return !slices.Contains(ids, id) }
			if r.Job(journal.JobID(s.ID)).Status.Passed() && !slices.ContainsFunc(s.DependsOn, lacking) {
				parts, ids = append(parts, s), append(ids, s.ID)
			}
		}
	}
	if len(parts) == 0 {
		return fail.Usage("no subtask of run %s has passed, so there is nothing to apply", r.Run).Hint("see what to do: team status %s", r.Run)
	}
	merged, err := f.integrator.opener.merge(ctx, f.agreed.heads(parts))
	if err != nil {
		return err
	}
	if len(merged.Conflicts) > 0 {
		return engine.Halted(journal.Done, "not applied: the subtasks that passed conflict in %s; nothing was written", render.Few(merged.Conflicts)).
			Hint("take the run to its end, where the reconciler mends that: team status %s", r.Run)
	}
	if err := f.gates.baseline(ctx); err != nil {
		return err
	}
	// The plan's own test of the whole may well need what is missing, unless nothing is.
	gates := engine.Distinct(f.gates.subtaskGates(parts...), workspace.Texts(p.Trees.Project.Commands().Gates.Integration))
	if len(parts) == len(f.agreed.plan.Subtasks) {
		gates = engine.Distinct(gates, []string{f.agreed.plan.IntegrationTest})
	}
	f.agreed.squads = engine.Look(r, func(s *runstate.State) []squad.Squad { return s.Squads })
	for _, sq := range f.agreed.provable() {
		// A whole half must pass its acceptance, unless it has, or that cannot be run.
		status := r.Job(journal.SquadJob(sq.ID)).Status
		whole := !slices.ContainsFunc(f.agreed.lane(sq.ID), func(s plan.Subtask) bool { return !slices.Contains(ids, s.ID) })
		if whole && status != journal.Verified && status != journal.Unverified {
			gates = engine.Distinct(gates, []string{sq.Acceptance})
		}
	}
	changed, err := r.Changed(ctx, r.Base, merged.Snapshot)
	if err != nil {
		return err
	}
	found, err := p.Trees.Project.FoundGates(ctx, changed)
	if err != nil {
		return err
	}
	gates = engine.Distinct(gates, found)
	whole := workspace.Gates{Paths: f.gates.scopesOf(&job{parts: parts, clean: true})}
	gates = slices.DeleteFunc(gates, func(command string) bool { return whole.Skips(command, changed) })
	return p.Delivery.ApplyPart(ctx, journal.Result{Snapshot: merged.Snapshot, Gates: gates, Tolerated: f.gates.allRed()}, strings.Join(ids, ", "))
}
