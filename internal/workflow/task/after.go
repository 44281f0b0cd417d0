package task

import (
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/view/report"
)

// After is the event that tells every member of the run that this one follows: what it did, and what it left open.
// Findings are quoted exactly, and not as the report escapes them.
func After(earlier *runstate.State) (journal.Event, error) {
	data := struct {
		report.Report
		Plan *plan.Plan
	}{report.Of(earlier), earlier.Plan}
	if earlier.Start.Options.Quick && len(earlier.Replans) == 0 {
		data.Plan = nil // it only repeats the task
	}
	data.Catches = slices.DeleteFunc(data.Catches, func(c report.Catch) bool {
		open := c.State == string(journal.Open) || c.State == string(journal.Late)
		return !open || c.Where == journal.Planning.String()
	})
	text, err := render.Text("earlier", data)
	return journal.Event{
		Type: journal.Noted, Key: engine.EarlierKey, Steer: &journal.Steer{Text: text},
		Text: "following run " + earlier.Start.Run,
	}, err
}
