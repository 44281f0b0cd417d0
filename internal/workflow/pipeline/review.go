package pipeline

import (
	"context"
	"fmt"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/judge/verdict"
	"agent-team/internal/render"
)

// review has the stage that ends a loop judge the work. The gates run first, since the reviewer can run nothing.
func (e *runner) review(ctx context.Context, scope engine.Scope, i int, ask call.Call) (*journal.Call, error) {
	if e.gate = nil; e.changed() {
		gate, err := workspace.Gate(ctx, e.whole(), e.gates())
		if err != nil {
			return nil, err
		}
		e.gate = gate
	}
	judged, err := e.calls.Judge(ctx, scope, "verdict", ask, func(reply journal.Call) (journal.Event, error) { return e.read(i, reply) })
	if err != nil {
		return nil, err
	}
	e.results[i].passed = judged.Verdict.Word == "pass"
	return judged.Call, nil
}

// read turns a reply into pass or fail. Anything unclear is neither, and is asked again.
func (e *runner) read(i int, reply journal.Call) (journal.Event, error) {
	reading, err := verdict.ReadMarked(reply.Reply, e.chain.Links[i].Review.Marker, "pass", "changes", "fail", "revise")
	if err != nil {
		return journal.Event{}, &call.Unclear{Why: err}
	}
	v := &journal.Verdict{Step: reply.Step, Member: reply.Member, Word: "fail", On: e.head, Reason: reading.Reason}
	job := e.run.Job(e.chain.Job(i))
	if reading.Verdict == "pass" {
		v.Word = "pass"
		for _, f := range job.OpenFindings() {
			if f.State = journal.Fixed; f.Blocking { // the reviewer was shown them, and objects no more
				v.Findings = append(v.Findings, f)
			}
		}
	}
	for n, f := range reading.Findings {
		v.Findings = append(v.Findings, journal.Finding{
			ID: fmt.Sprintf("F%d", len(job.Findings)+n+1), By: v.Member, Blocking: f.Blocking, State: journal.Open,
			Text: strings.ReplaceAll(f.Text, reply.Dir+"/", ""),
		})
	}
	return journal.Event{
		Type: journal.Judged, Verdict: v, Call: &journal.Call{Member: reply.Member, Reply: reply.Reply, Seconds: reply.Seconds},
		Text: fmt.Sprintf("review by %s: %s, %s", v.Member, v.Word, render.Count(len(reading.Findings), "finding")),
	}, nil
}
