package report

import (
	"slices"

	"agent-team/internal/journal"
)

// Member is what one member did in a run, and what that took.
type Member struct {
	Name         string   `json:"name"`
	Steps        []string `json:"steps"`
	Calls        int      `json:"calls"`
	Seconds      float64  `json:"seconds"`
	Tokens       int64    `json:"tokens"`
	CostUSD      *float64 `json:"cost_usd"`
	CostComplete bool     `json:"cost_complete"`

	priced int
}

// Cost says what the member's calls cost.
func (m Member) Cost() string { return cost(m.CostUSD, m.CostComplete) }

// members lists those that were called, in the order of their first calls.
func members(s *journal.State) []Member {
	all := []Member{}
	for _, e := range s.Events {
		if e.Type != journal.CallStarted && e.Type != journal.CallFinished && e.Type != journal.CallFailed {
			continue
		}
		i := slices.IndexFunc(all, func(m Member) bool { return m.Name == e.Call.Member })
		if i < 0 {
			i, all = len(all), append(all, Member{Name: e.Call.Member})
		}
		all[i].add(e)
	}
	return all
}

func (m *Member) add(e journal.Event) {
	if e.Type == journal.CallStarted {
		m.Calls++
	}
	if step := string(e.Call.Step); !slices.Contains(m.Steps, step) {
		m.Steps = append(m.Steps, step)
	}
	usage := e.Call.Usage
	m.Seconds += e.Call.Seconds
	m.Tokens += usage.Input + usage.Cached + usage.Output
	if usage.USD != nil {
		if m.CostUSD == nil {
			m.CostUSD = new(float64)
		}
		*m.CostUSD += *usage.USD
		m.priced++
	}
	m.CostComplete = m.priced == m.Calls
}
