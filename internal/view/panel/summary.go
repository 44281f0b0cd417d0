package panel

import (
	"fmt"
	"strings"
	"time"

	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/view/report"
)

// nearBudget is the share of the budget from which the cost is coloured.
const nearBudget = 0.8

// totals is the run as a whole. The cost comes early, since a narrow terminal cuts the end.
func totals(s report.Status) []span {
	spans := []span{{text: string(s.Status) + " " + clock(time.Duration(s.Seconds*float64(time.Second)))}}
	if s.RetryAt != nil {
		spans = append(spans, span{text: "a limit resets at " + s.RetryAt.Local().Format("15:04"), style: yellow})
	}
	s.APIEquivalent = false // the closing status has room to say so
	cost := span{text: "cost " + s.Cost()}
	if s.BudgetUSD != nil {
		cost.text += fmt.Sprintf(" of $%.2f", *s.BudgetUSD)
		if s.CostUSD != nil && *s.CostUSD >= nearBudget**s.BudgetUSD {
			cost.style = yellow
		}
	}
	return append(spans, cost, span{text: "tokens " + s.Tokens.String()}, span{text: render.Count(s.Calls, "call")})
}

func squads(all []report.Squad) (spans []span) {
	for _, squad := range all {
		s := span{text: fmt.Sprintf("%s %d/%d", squad.ID, squad.Passed, squad.Subtasks)}
		switch journal.Colour(squad.Acceptance) {
		case journal.Green:
			s.text, s.style = s.text+" green", green
		case journal.Red, journal.CannotRun:
			s.text, s.style = s.text+" "+squad.Acceptance, red
		}
		spans = append(spans, s)
	}
	return append([]span{{text: "squads"}}, spans...)
}

// tally stands for the rows that do not fit.
func tally(hidden []row) string {
	var states []string
	counts := map[string]int{}
	for _, r := range hidden {
		if counts[r.state]++; counts[r.state] == 1 {
			states = append(states, r.state)
		}
	}
	for i, state := range states {
		states[i] = fmt.Sprint(counts[state], " ", state)
	}
	return fmt.Sprintf("and %d more: %s", len(hidden), strings.Join(states, ", "))
}
