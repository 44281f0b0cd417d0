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

// shape is the stages that a run goes through. This is the one place that knows of quick runs.
type shape struct {
	plans       bool // a plan is made and audited; otherwise the task is the one subtask's spec
	gatesAtOnce bool // a subtask meets the gates of the whole, so that its executor sees every red one
	reviews     bool // the orchestrator reviews the whole
}

// shapeOf leaves a quick run without plan, audit and final review, until the user asks for a plan.
func shapeOf(r *engine.Run) shape {
	replanned := engine.Look(r.Journal, func(s *runstate.State) bool { return len(s.Replans) > 0 })
	if r.Options.Quick && !replanned {
		return shape{gatesAtOnce: true}
	}
	return shape{plans: true, reviews: true}
}

// extentOf says whose work the subtask's gates take its head to hold.
func (s shape) extentOf(subtask plan.Subtask) check.Extent {
	if s.gatesAtOnce {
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
