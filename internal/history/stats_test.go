package history

import (
	"encoding/json"
	"testing"

	"agent-team/internal/agent/backend"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

type history struct{ *runstate.State }

func (h history) work(job journal.JobID, member string, end journal.Type, seconds float64, usd *float64) {
	c := journal.Call{Step: journal.StepExecute, Member: member, Tier: "default"}
	h.Add(journal.Event{Type: journal.CallStarted, Job: job, Call: new(c)})
	c.Seconds, c.Usage = seconds, backend.Usage{USD: usd}
	h.Add(journal.Event{Type: end, Job: job, Call: &c})
}

func (h history) judge(job journal.JobID, step journal.Step, member string, findings ...journal.Finding) {
	h.Add(journal.Event{Type: journal.Judged, Job: job, Verdict: &journal.Verdict{Step: step, Member: member, Findings: findings}})
}

func (h history) settle(job journal.JobID, status journal.Status) {
	h.Add(journal.Event{Type: journal.Settled, Job: job, Outcome: &journal.Outcome{Status: status}})
}

func TestCreditGoesWhereItIsDue(t *testing.T) {
	var done = journal.CallFinished
	h := history{runstate.NewState("")}
	h.work("easy", "mid", done, 10, new(1.0))
	h.settle("easy", journal.Verified)

	h.work("reworked", "mid", done, 20, new(1.0))
	h.judge("reworked", journal.StepVerify, "critic", journal.Finding{ID: "F1", State: journal.Open})
	h.work("reworked", "mid", done, 10, nil)
	h.judge("reworked", journal.StepVerify, "spare", journal.Finding{ID: "F1", State: journal.Fixed})
	h.settle("reworked", journal.Verified)

	h.work("escalated", "mid", done, 99, new(9.0))
	h.work("escalated", "big", done, 5, nil)
	h.settle("escalated", journal.Verified)

	h.work("accepted", "big", journal.CallFailed, 1, nil) // an outage is no case
	h.work("accepted", "mid", done, 99, new(9.0))
	h.judge("accepted", journal.StepVerify, "critic", journal.Finding{ID: "F1", State: journal.Open})
	h.judge("accepted", journal.StepDecide, "lead", journal.Finding{ID: "F1", State: journal.Overridden})
	h.settle("accepted", journal.Accepted)

	h.work("unjudged", "mid", done, 99, new(9.0))
	h.settle("unjudged", journal.Unverified)

	s := Of([]Cases{CasesOf(h.State)})
	want := Stats{1, []Executor{
		{Member: "big", Tier: "default", Cases: 1, Done: 1, FirstTime: 1, Verified: 1, MedianSeconds: new(5.0)},
		{Member: "mid", Tier: "default", Cases: 4, Done: 3, FirstTime: 1, Reworks: 1, Verified: 2, MedianSeconds: new(20.0), Priced: 1, MedianUSD: new(1.0)},
	}, []Verifier{{Member: "critic", Cases: 2, Raised: 2, Fixed: 1, Overridden: 1}, {Member: "spare", Cases: 1}}}
	got, _ := json.Marshal(s)
	if want, _ := json.Marshal(want); string(got) != string(want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if big, mid := s.Executors[0].Cost(), s.Executors[1].Cost(); big != "unknown" || mid != "$1.00 (of 1)" {
		t.Errorf("the costs read %q and %q", big, mid)
	}
}
