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

// After returns the event that tells a follow-up run's members about the earlier run: what it did, and which
// findings it left open. The findings are quoted exactly, without the escaping that the report adds.
func After(earlier *runstate.State) (journal.Event, error) {
	data := struct {
		report.Report
		Plan *plan.Plan
	}{report.Of(earlier), earlier.Plan}
	if earlier.Start.Options.Quick && len(earlier.Replans) == 0 {
		// A quick run's plan only repeats its task, so it is left out.
		data.Plan = nil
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
