package task

import (
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
)

// quickSubtask is the id of a quick run's one subtask.
const quickSubtask = "task"

// shape says which stages a run goes through. A quick run skips some, and the stages ask shape instead of the
// option.
type shape struct {
	// plans says that a plan is made and audited. Otherwise the run has one subtask, whose spec is the user's task.
	plans bool
	// gatesAsWhole says that a subtask's gate has all the commands of the final merge, so its executor sees any that
	// is red.
	gatesAsWhole bool
	// reviews says that the orchestrator reviews the final merge.
	reviews bool
}

// shapeOf returns the run's stages. A quick run has no plan, audit or final review, unless the user has asked for a
// plan with team replan.
func shapeOf(r *engine.Run) shape {
	replanned := engine.Look(r.Journal, func(s *runstate.State) bool { return len(s.Replans) > 0 })
	if r.Options.Quick && !replanned {
		return shape{gatesAsWhole: true}
	}
	return shape{plans: true, reviews: true}
}

// extentOf returns the check.Extent that selects the commands of the subtask's gate: those of that subtask alone
// or, in a quick run, those of the whole result.
func (s shape) extentOf(subtask plan.Subtask) check.Extent {
	if s.gatesAsWhole {
		return check.Whole()
	}
	return check.Subtasks(subtask.ID)
}

func (pl *planner) quickPlan() (*plan.Plan, error) {
	criterion, err := render.Text("quick-criterion", nil)
	if err != nil {
		return nil, err
	}
	p := &plan.Plan{Subtasks: []plan.Subtask{{
		ID: quickSubtask, Title: sanitize.Line(render.Title(pl.start.Task), 60), Tier: plan.Default, Goal: pl.start.Task, Acceptance: []string{strings.TrimSpace(criterion)},
	}}}
	if _, err := pl.log.Scope(journal.Planning).Record("quick", journal.Event{
		Type: journal.Adopted, Plan: p,
	}); err != nil {
		return nil, err
	}
	_, err = pl.writePlan(p)
	return p, err
}
