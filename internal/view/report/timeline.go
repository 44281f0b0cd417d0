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
	open  map[string]int // by call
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

// gate works back from the event, since a gate is recorded only once all its commands have ended.
func (t *timeline) gate(e journal.Event) {
	end, first := e.Time, len(t.spans)
	for _, check := range slices.Backward(e.Gate.Checks) {
		start := end.Add(-time.Duration(check.Seconds * float64(time.Second)))
		t.spans = slices.Insert(t.spans, first, Span{
			Job: e.Job, Name: e.Job.String(), What: check.Command, Start: start, End: new(end), Outcome: string(check.Colour), File: check.Log,
		})
		end = start
	}
}
