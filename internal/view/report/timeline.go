package report

import (
	"slices"
	"time"

	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

// Span is a stretch of a run's time: one call to a member, or one gate command.
type Span struct {
	Job     journal.JobID `json:"job"`
	Name    string        `json:"name"`   // the job's, for people
	Member  string        `json:"member"` // "" for a gate
	What    string        `json:"what"`   // the step, or the command
	Start   time.Time     `json:"start"`
	End     *time.Time    `json:"end"`     // null while it goes on
	Outcome string        `json:"outcome"` // running, done, failed, stopped, a verdict or a gate's colour
	File    string        `json:"file"`    // its brief or its output, in the run's folder
	Reply   int           `json:"reply"`   // the event that has its reply or error; 0 for none
	Aside   string        `json:"aside"`   // of a command that is no gate on the work: what it is for
	Tests   *Tests        `json:"tests"`   // of a gate whose test runner was recognised
}

// Tests is how the tests of one gate command came out.
type Tests struct {
	Counts     string   `json:"counts"`
	Unfinished string   `json:"unfinished"` // why the failures that are named may not be all that went wrong
	New        []string `json:"new"`        // the failures that the work is to blame for
	Old        []string `json:"old"`        // those that the code had before
	Flaky      []string `json:"flaky"`
}

func testsOf(t *journal.Tests) *Tests {
	if t == nil {
		return nil
	}
	return &Tests{t.String(), t.Unfinished, orEmpty(t.New), orEmpty(t.Old), orEmpty(t.Flaky)}
}

// Timeline lists the run's calls and gates. It reads no plan, so it serves every kind of run.
func Timeline(s *runstate.State) []Span {
	t := timeline{spans: []Span{}, open: map[string]int{}}
	for i, e := range s.Events {
		switch e.Type {
		case journal.CallStarted, journal.Asked:
			t.end(e.Call.ID, e.Time, "stopped", 0)
			t.open[e.Call.ID] = len(t.spans)
			t.spans = append(t.spans, Span{
				Job: e.Job, Name: e.Job.String(), Member: e.Call.Member, What: string(e.Call.Step), Start: e.Time, Outcome: "running", File: e.Call.Brief,
			})
		case journal.CallFinished, journal.Answered:
			t.end(e.Call.ID, e.Time, "done", e.Seq)
		case journal.CallFailed:
			outcome := "failed"
			if e.Call.CutOff() {
				outcome = "stopped"
			}
			t.end(e.Call.ID, e.Time, outcome, e.Seq)
		case journal.Judged:
			t.judge(e)
		case journal.Active:
			t.command(e)
		case journal.Gated:
			t.gate(e)
		case journal.Resumed: // a call dies with its engine, and a request stays open
			t.cutOff(s.Events[max(0, i-1)].Time, s.Requests())
		}
	}
	if !s.Status.Live() {
		t.cutOff(s.Events[len(s.Events)-1].Time, nil)
	}
	return t.spans
}

type timeline struct {
	spans []Span
	open  map[string]int // by call, or by a command's log
}

func (t *timeline) end(call string, at time.Time, outcome string, reply int) {
	if i, ok := t.open[call]; ok {
		t.spans[i].End, t.spans[i].Outcome, t.spans[i].Reply = &at, outcome, reply
		delete(t.open, call)
	}
}

func (t *timeline) cutOff(at time.Time, spared []journal.Event) {
	for call := range t.open {
		if !slices.ContainsFunc(spared, func(e journal.Event) bool { return e.Call.ID == call }) {
			t.end(call, at, "stopped", 0)
		}
	}
}

func (t *timeline) judge(e journal.Event) {
	for i, span := range slices.Backward(t.spans) {
		if span.Job == e.Job && span.Member == e.Verdict.Member && span.Outcome == "done" {
			t.spans[i].Outcome = e.Verdict.Word
			return
		}
	}
}

func (t *timeline) command(e journal.Event) {
	switch a := e.Activity; {
	case a == nil || a.Log == "":
	case a.What != "":
		span := Span{Job: a.Job, Name: a.Job.String(), What: a.What, Start: e.Time, Outcome: "running", File: a.Log, Aside: a.Aside}
		if a.Kind == "setup" {
			span.Aside = "setup"
		}
		t.open[a.Log], t.spans = len(t.spans), append(t.spans, span)
	case a.Colour == "":
		t.end(a.Log, e.Time, "stopped", 0)
	case t.isAside(a.Log):
		t.end(a.Log, e.Time, "done", 0)
	default:
		t.end(a.Log, e.Time, string(a.Colour), 0)
	}
}

func (t *timeline) isAside(log string) bool {
	i, open := t.open[log]
	return open && t.spans[i].Aside != ""
}

// gate gives each command its final colour, and the job whose gate it was. A journal that does not tell
// when a command began has it placed by its length, back from the event.
func (t *timeline) gate(e journal.Event) {
	end, first := e.Time, len(t.spans)
	for _, check := range slices.Backward(e.Gate.Checks) {
		span := Span{
			Job: e.Job, Name: e.Job.String(), What: check.Command, Outcome: string(check.Colour), File: check.Log,
			Tests: testsOf(check.Tests),
		}
		if i := slices.IndexFunc(t.spans, func(s Span) bool { return s.File == check.Log }); i >= 0 {
			span.Start, span.End = t.spans[i].Start, t.spans[i].End
			t.spans[i] = span
			continue
		}
		span.Start, span.End = end.Add(-time.Duration(check.Seconds*float64(time.Second))), new(end)
		t.spans = slices.Insert(t.spans, first, span)
		end = span.Start
	}
}
