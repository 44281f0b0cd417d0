package task

import (
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/plain"
	"agent-team/internal/plan"
	"agent-team/internal/render"
)

// quick reports whether the task is its own spec, with no plan, audit or final review. Asking for a plan ends that.
func (e *runner) quick() bool {
	return e.Options.Quick && engine.Look(e.Run, func(s *journal.State) bool { return len(s.Replans) == 0 })
}

func (e *runner) quickPlan() (*plan.Plan, error) {
	criterion, err := render.Text("quick-criterion", nil)
	if err != nil {
		return nil, err
	}
	p := &plan.Plan{Subtasks: []plan.Subtask{{
		ID: "task", Title: plain.Line(e.Task, 60), Tier: plan.Default, Goal: e.Task, Acceptance: []string{strings.TrimSpace(criterion)},
	}}}
	if _, err := e.Scope(journal.Planning).Record("quick", journal.Event{
		Type: journal.Adopted, Plan: p, Text: "--quick: the task is the spec, so there is no plan, no audit and no final review",
	}); err != nil {
		return nil, err
	}
	return p, e.writePlan(p)
}
