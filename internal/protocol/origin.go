package protocol

import (
	"strings"

	"agent-team/internal/journal"
	"agent-team/internal/plain"
	"agent-team/internal/plan"
	"agent-team/internal/render"
	"agent-team/internal/report"
	"agent-team/internal/run"
)

// After is the event that tells the planner of the run that this one follows: its plan, and its report with the open findings.
func After(earlier *journal.State) (journal.Event, error) {
	text, err := report.Markdown(earlier)
	if earlier.Plan != nil {
		text += "\n## Its plan\n" + render.Fence("json", planJSON(earlier.Plan)) + "\n"
	}
	if earlier.Answer != "" {
		text += "\n## Its answer\n" + earlier.Answer + "\n"
	}
	return journal.Event{Type: journal.Noted, Key: run.EarlierKey, Steer: &journal.Steer{Text: text}, Text: "following run " + earlier.Start.Run}, err
}

// quick reports whether the task is its own spec, with no plan, audit or final review. Asking for a plan ends that.
func (e *engine) quick() bool {
	return e.Options.Quick && run.Look(e.Run, func(s *journal.State) bool { return len(s.Replans) == 0 })
}

func (e *engine) quickPlan() (*plan.Plan, error) {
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
