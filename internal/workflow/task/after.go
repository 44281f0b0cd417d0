package task

import (
	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/view/report"
)

// After is the event that tells the planner of the run that this one follows: its plan, and its report with the open findings.
func After(earlier *runstate.State) (journal.Event, error) {
	text, err := report.Markdown(earlier)
	if earlier.Plan != nil {
		text += "\n## Its plan\n" + render.Fence("json", planJSON(earlier.Plan)) + "\n"
	}
	if earlier.Answer != "" {
		text += "\n## Its answer\n" + earlier.Answer + "\n"
	}
	return journal.Event{Type: journal.Noted, Key: engine.EarlierKey, Steer: &journal.Steer{Text: text}, Text: "following run " + earlier.Start.Run}, err
}
