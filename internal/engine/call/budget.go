package call

import (
	"cmp"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
)

// WithinLimits refuses a new call at the budget, at max_calls or when the time is up.
func WithinLimits(s *runstate.State, rules roster.Rules) error {
	if limit := cmp.Or(s.Start.Options.MaxCalls, rules.MaxCalls); s.Calls >= limit {
		return engine.Halted(journal.Stopped, "the run has made its %d calls (max_calls)", limit).
			Offer(fail.Resume.On(s.Start.Run).Asking(fail.ForCalls), "to allow more")
	}
	if budget := s.Budget(); budget != nil && s.Spent() >= *budget {
		return engine.Halted(journal.Stopped, "the run has spent $%.4g of its budget of $%.4g", s.Spent(), *budget).
			Offer(fail.Resume.On(s.Start.Run).Asking(fail.ForBudget), "to allow more, in all")
	}
	if limit := s.Start.Options.MaxTime; limit > 0 && s.ActiveTime() >= limit {
		return engine.Halted(journal.Stopped, "the run has had its %s (--max-time)", roster.Duration(limit)).
			Offer(fail.Resume.On(s.Start.Run).Asking(fail.ForTime), "to allow more, in all")
	}
	return nil
}

// waitsFor reports whether the run should sleep until a limit resets: it has --wait-for-reset, and the wait would
// end within --max-time.
func (cr *Caller) waitsFor(reset time.Time) bool {
	return engine.Look(cr.log, func(s *runstate.State) bool {
		o := s.Start.Options
		return o.WaitForReset && (o.MaxTime == 0 || s.ActiveTime()+time.Until(reset) < o.MaxTime)
	})
}

// price computes a call's cost from its tokens, if the roster gives the member a price. If the cost stays unknown
// and the run has a budget, it warns that the budget does not count this member.
func (cr *Caller) price(m roster.Member, usage backend.Usage) (backend.Usage, error) {
	if p := m.Price; p != nil && usage.Tokens() > 0 {
		const million = 1e6
		cached := *cmp.Or(p.Cached, &p.Input)
		usage.USD = new((float64(usage.Input)*p.Input + float64(usage.Cached)*cached + float64(usage.Output)*p.Output) / million)
	}
	if usage.USD == nil && engine.Look(cr.log, (*runstate.State).Budget) != nil && m.Backend() != roster.SessionBackend {
		return usage, cr.log.Say(journal.Warned, "", "%s reports no cost, so the budget does not count its calls; where it reports tokens, give it a price in team.json", m.Name)
	}
	return usage, nil
}
