package engine

import (
	"cmp"

	"agent-team/internal/agent/backend"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
)

// withinLimits refuses a new call at the budget or at max_calls. The caller holds r.mu.
func (r *Run) withinLimits() error {
	if limit := cmp.Or(r.Options.MaxCalls, r.Roster.Rules.MaxCalls); r.state.Calls >= limit {
		return Halted(journal.Stopped, "the run has made its %d calls (max_calls)", limit).
			Hint("to allow more: team resume %s --max-calls N", r.Run)
	}
	if budget := r.state.Budget(); budget != nil && r.state.Spent() >= *budget {
		return Halted(journal.Stopped, "the run has spent $%.4g of its budget of $%.4g", r.state.Spent(), *budget).
			Hint("to allow more, in all: team resume %s --budget USD", r.Run)
	}
	return nil
}

// price puts the member's own price on a call's tokens, and warns when a budget cannot see what a call cost.
func (r *Run) price(m roster.Member, usage backend.Usage) (backend.Usage, error) {
	if p := m.Price; p != nil && usage.Tokens() > 0 {
		const million = 1e6
		cached := *cmp.Or(p.Cached, &p.Input)
		usage.USD = new((float64(usage.Input)*p.Input + float64(usage.Cached)*cached + float64(usage.Output)*p.Output) / million)
	}
	if usage.USD == nil && Look(r, (*journal.State).Budget) != nil && m.Backend() != roster.SessionBackend {
		return usage, r.Say(journal.Warned, "", "%s reports no cost, so the budget does not count its calls; where it reports tokens, give it a price in team.json", m.Name)
	}
	return usage, nil
}
