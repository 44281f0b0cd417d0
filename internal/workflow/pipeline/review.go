package pipeline

import (
	"context"
	"fmt"

	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/judge/ledger"
	"agent-team/internal/judge/verdict"
	"agent-team/internal/render"
)

// review has the stage that ends a loop judge the work. The gates run first, since the reviewer can run nothing.
func (rn *runner) review(ctx context.Context, scope engine.Scope, i int, ask call.Call) (*journal.Call, error) {
	if rn.gate = nil; rn.changed() {
		gate, err := workspace.Gate(ctx, rn.whole(), rn.gates())
		if err != nil {
			return nil, err
		}
		rn.gate = gate
	}
	judged, err := rn.calls.Judge(ctx, scope, "verdict", ask, func(reply journal.Call) (journal.Event, error) { return rn.read(i, reply) })
	if err != nil {
		return nil, err
	}
	rn.results[i].passed = judged.Verdict.Word == "pass"
	return judged.Call, nil
}

// read turns a reply into pass or fail. Anything unclear is neither, and is asked again.
func (rn *runner) read(i int, reply journal.Call) (journal.Event, error) {
	reading, err := verdict.ReadMarked(reply.Reply, rn.chain.Links[i].Review.Marker, "pass", "changes", "fail", "revise")
	if err != nil {
		return journal.Event{}, &call.Unclear{Why: err}
	}
	if reading.Verdict != "pass" {
		reading.Verdict = "fail"
	}
	reading.Rulings, reading.Flags = nil, nil // a stage is shown no ids, so any that it uses are its own
	v := ledger.NewVerdict(reply, reading, rn.run.Job(rn.chain.Job(i)).Findings)
	v.On = rn.head
	return journal.Event{
		Type: journal.Judged, Verdict: v, Call: &journal.Call{Member: reply.Member, Reply: reply.Reply, Seconds: reply.Seconds},
		Text: fmt.Sprintf("review by %s: %s, %s", v.Member, v.Word, render.Count(len(reading.Findings), "finding")),
	}, nil
}
