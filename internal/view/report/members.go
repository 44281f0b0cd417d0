package report

import (
	"slices"

	"agent-team/internal/agent/backend"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

// Member is what one member did in a run, and what that took.
type Member struct {
	Name          string   `json:"name"`
	Steps         []string `json:"steps"`
	Calls         int      `json:"calls"`
	Confined      int      `json:"confined_calls"`
	Seconds       float64  `json:"seconds"`
	Tokens        Tokens   `json:"tokens"`
	CostUSD       *float64 `json:"cost_usd"`
	CostComplete  bool     `json:"cost_complete"`
	APIEquivalent bool     `json:"cost_api_equivalent"`

	usage  backend.Usage
	priced int
}

// Cost says what the member's calls cost.
func (m Member) Cost() string { return cost(m.CostUSD, m.CostComplete, m.APIEquivalent) }

// members lists those that were called, in the order of their first calls.
func members(s *runstate.State) []Member {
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
		if e.Call.Confined {
			m.Confined++
		}
	}
	if step := string(e.Call.Step); !slices.Contains(m.Steps, step) {
		m.Steps = append(m.Steps, step)
	}
	if e.Call.Usage.USD != nil {
		m.priced++
	}
	m.Seconds, m.usage = m.Seconds+e.Call.Seconds, m.usage.Add(e.Call.Usage)
	m.Tokens, m.CostUSD, m.CostComplete, m.APIEquivalent = tokensOf(m.usage), m.usage.USD, m.priced == m.Calls, m.usage.Subscription
}

// Call is one call that ended, well or not.
type Call struct {
	Step     journal.Step   `json:"step"`
	Subtask  string         `json:"subtask"`
	Attempt  int            `json:"attempt"`
	Member   string         `json:"member"`
	Channel  string         `json:"channel"`
	Seconds  float64        `json:"seconds"`
	Tokens   Tokens         `json:"tokens"`
	CostUSD  *float64       `json:"cost_usd"`
	Confined bool           `json:"confined"`
	Failure  *backend.Class `json:"failure"`
}

func callLog(s *runstate.State) []Call {
	all := []Call{}
	for _, e := range s.Events {
		if c := e.Call; e.Type == journal.CallFinished || e.Type == journal.CallFailed {
			all = append(all, Call{
				Step: c.Step, Subtask: e.Job.Subtask(), Attempt: c.Attempt, Member: c.Member, Channel: c.Channel,
				Seconds: c.Seconds, Tokens: tokensOf(c.Usage), CostUSD: c.Usage.USD, Confined: c.Confined, Failure: orNull(c.Class),
			})
		}
	}
	return all
}

// Metered reports whether any member told its tokens or its cost.
func (r Report) Metered() bool { return r.CostUSD != nil || r.Tokens != Tokens{} }
