// Package history finds and lists past runs, and adds up how members have done in them. It reads only journals.
//
// Every figure comes with the number of cases behind it, and a cost that a
// member did not report is unknown, never zero.
package history

import (
	"slices"

	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
)

// Cases are what one run adds to the figures.
type Cases struct {
	Efforts   []Effort   `json:"efforts"`
	Verifiers []Verifier `json:"verifiers"`
}

// Effort is one member's work on one subtask. A subtask that was escalated has two.
type Effort struct {
	Job      journal.JobID  `json:"job"`
	Member   string         `json:"member"`
	Tier     roster.Tier    `json:"tier"`
	Attempts int            `json:"attempts"` // that it finished; an outage says nothing about its work
	Ending   journal.Status `json:"ending"`
	Seconds  float64        `json:"seconds"`
	USD      float64        `json:"usd"`
	Calls    int            `json:"calls"`
	Priced   int            `json:"priced"` // the calls whose cost is known
}

// CasesOf returns the cases in a run.
func CasesOf(s *runstate.State) Cases {
	return Cases{efforts(s), verifiers(s)}
}

func efforts(s *runstate.State) (all []Effort) {
	last := map[journal.JobID]string{}
	for _, e := range s.Events {
		if c := e.Call; c == nil || c.Step != journal.StepExecute || e.Job == "" || e.Job.Subtask() != string(e.Job) {
			continue
		}
		i := slices.IndexFunc(all, func(t Effort) bool { return t.Job == e.Job && t.Member == e.Call.Member })
		if i < 0 {
			i, all = len(all), append(all, Effort{Job: e.Job, Member: e.Call.Member, Tier: e.Call.Tier})
		}
		all[i].add(e)
		if e.Type == journal.CallFinished {
			last[e.Job] = e.Call.Member
		}
	}
	for i, t := range all {
		job := s.Job(t.Job)
		all[i].Ending = job.Status
		if restarts := job.Attempts - 1 - job.Reworks; restarts > 0 && last[t.Job] == t.Member {
			all[i].Attempts = max(1, t.Attempts-restarts) // a new plan is not held against it
		}
		if last[t.Job] != t.Member || job.Retry.Mine {
			all[i].Ending = journal.Failed // somebody else had to take it on
		}
	}
	return slices.DeleteFunc(all, func(t Effort) bool {
		return t.Attempts == 0 || t.Ending != journal.Failed && !t.Ending.Passed()
	})
}

func (t *Effort) add(e journal.Event) {
	switch e.Type {
	case journal.CallStarted:
		t.Calls++
	case journal.CallFinished:
		t.Attempts++
	case journal.CallFailed:
	default:
		return
	}
	t.Seconds += e.Call.Seconds
	if usd := e.Call.Usage.USD; usd != nil {
		t.USD, t.Priced = t.USD+*usd, t.Priced+1
	}
}

// verifiers has an entry for each verdict, with what became of the findings that were new in it.
func verifiers(s *runstate.State) (all []Verifier) {
	type finding struct {
		job journal.JobID
		id  string
	}
	seen := map[finding]bool{}
	for _, e := range s.Events {
		if e.Type != journal.Judged {
			continue
		}
		v := Verifier{Member: e.Verdict.Member, Cases: 1}
		for _, now := range s.Job(e.Job).Findings {
			key := finding{e.Job, now.ID}
			named := slices.ContainsFunc(e.Verdict.Findings, func(f journal.Finding) bool { return f.ID == now.ID })
			if seen[key] || !named {
				continue
			}
			seen[key] = true
			v.Raised++
			switch now.State {
			case journal.Fixed:
				v.Fixed++
			case journal.Overridden:
				v.Overridden++
			}
		}
		if e.Verdict.Second {
			v.Cases = 0
		}
		if e.Verdict.Step == journal.StepVerify {
			all = append(all, v)
		}
	}
	return all
}
