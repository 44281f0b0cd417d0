// Package history adds up how members have done in past runs. It reads journals and keeps nothing.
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
	stints    []stint
	verifiers []Verifier
}

// stint is one member's work on one subtask. One that was escalated has two.
type stint struct {
	job      journal.JobID
	member   string
	tier     roster.Tier
	attempts int // that it finished; an outage says nothing about its work
	ending   journal.Status

	seconds, usd  float64
	calls, priced int
}

// CasesOf returns the cases in a run, which may have been skimmed.
func CasesOf(s *runstate.State) Cases {
	return Cases{stints(s), verifiers(s)}
}

func stints(s *runstate.State) (all []stint) {
	last := map[journal.JobID]string{}
	for _, e := range s.Events {
		if c := e.Call; c == nil || c.Step != journal.StepExecute || e.Job == "" || e.Job.Subtask() != string(e.Job) {
			continue
		}
		i := slices.IndexFunc(all, func(t stint) bool { return t.job == e.Job && t.member == e.Call.Member })
		if i < 0 {
			i, all = len(all), append(all, stint{job: e.Job, member: e.Call.Member, tier: e.Call.Tier})
		}
		if all[i].add(e); e.Type == journal.CallFinished {
			last[e.Job] = e.Call.Member
		}
	}
	for i, t := range all {
		job := s.Job(t.job)
		if all[i].ending = job.Status; last[t.job] != t.member || job.Retry.Mine {
			all[i].ending = journal.Failed // somebody else had to take it on
		}
	}
	return slices.DeleteFunc(all, func(t stint) bool {
		return t.attempts == 0 || t.ending != journal.Failed && !t.ending.Passed()
	})
}

func (t *stint) add(e journal.Event) {
	switch e.Type {
	case journal.CallStarted:
		t.calls++
	case journal.CallFinished:
		t.attempts++
	case journal.CallFailed:
	default:
		return
	}
	t.seconds += e.Call.Seconds
	if usd := e.Call.Usage.USD; usd != nil {
		t.usd, t.priced = t.usd+*usd, t.priced+1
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
			if seen[key] || !slices.ContainsFunc(e.Verdict.Findings, func(f journal.Finding) bool { return f.ID == now.ID }) {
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
		if e.Verdict.Step == journal.StepVerify {
			all = append(all, v)
		}
	}
	return all
}
