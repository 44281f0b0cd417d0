package task

import (
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/plain"
	"agent-team/internal/plan"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
)

// quick reports whether the task is its own spec, with no plan, audit or final review. Asking for a plan ends that.
func (e *runner) quick() bool {
	return e.run.Options.Quick && engine.Look(e.run, func(s *runstate.State) bool { return len(s.Replans) == 0 })
}

func (e *runner) quickPlan() (*plan.Plan, error) {
	criterion, err := render.Text("quick-criterion", nil)
	if err != nil {
		return nil, err
	}
	p := &plan.Plan{Subtasks: []plan.Subtask{{
		ID: "task", Title: plain.Line(e.run.Task, 60), Tier: plan.Default, Goal: e.run.Task, Acceptance: []string{strings.TrimSpace(criterion)},
	}}}
	if _, err := e.run.Scope(journal.Planning).Record("quick", journal.Event{
		Type: journal.Adopted, Plan: p, Text: "--quick: the task is the spec, so there is no plan, no audit and no final review",
	}); err != nil {
		return nil, err
	}
	return p, e.writePlan(p)
}
