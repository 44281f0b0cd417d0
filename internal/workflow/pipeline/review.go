package pipeline

import (
	"context"
	"fmt"

	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/journal"
	"agent-team/internal/judge/ledger"
	"agent-team/internal/judge/verdict"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
)

// review has the stage that ends a loop judge the work. The gates run first, so that the reviewer sees them.
func (rn *runner) review(ctx context.Context, scope engine.Scope, i int, ask call.Call) (*journal.Call, error) {
	if err := rn.gateForReview(ctx); err != nil {
		return nil, err
	}
	if rn.changed() {
		ask.Lab = rn.checks.LabFor(rn.subject())
	}
	judged, err := rn.calls.Judge(ctx, scope, "verdict", ask, func(reply journal.Call) (journal.Event, error) { return rn.read(i, reply) })
	if err != nil {
		return nil, err
	}
	rn.results[i].passed = judged.Verdict.Word == "pass"
	if ruled := judged.Verdict.Flags; len(ruled) > 0 { // the flags are the worktree's, and outlast this stage
		flags := runstate.WithFlags(rn.flags(), ruled)
		_, err = rn.whole().Record("ruled", journal.Event{Type: journal.Flagged, Flags: flags})
	}
	return judged.Call, err
}

// gateForReview gates the work so far and, unless that is red, inspects it.
func (rn *runner) gateForReview(ctx context.Context) (err error) {
	rn.gate, rn.facts = nil, nil
	if !rn.changed() {
		return nil
	}
	rn.gate, err = rn.checks.Gate(ctx, rn.whole(), rn.subject(), engine.Again{})
	if err != nil || rn.gate.Colour == journal.Red {
		return err
	}
	return rn.inspect(ctx, rn.gate)
}

// flags are those on the work before the reviewer whose turn it is.
func (rn *runner) flags() []journal.Flag {
	if rn.gate == nil || rn.gate.Colour == journal.Red {
		return nil
	}
	return rn.log.Job(journal.Integration).Flags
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
	reading.Rulings = nil // a stage is shown no finding's id, so any that it uses are its own
	earlier := rn.log.Job(rn.chain.Job(i)).Findings
	v := ledger.NewVerdict(reply, reading, earlier)
	v.On = rn.head
	if unruled := ledger.RuleOnFlags(v, rn.flags(), reading.Flags, earlier); v.Word == "pass" && len(unruled) > 0 {
		return journal.Event{}, &call.Unclear{Why: ledger.Unruled(unruled)}
	}
	return journal.Event{
		Type: journal.Judged, Verdict: v, Call: &journal.Call{Member: reply.Member, Reply: reply.Reply, Seconds: reply.Seconds},
		Text: fmt.Sprintf("review by %s: %s, %s", v.Member, v.Word, render.Count(len(reading.Findings), "finding")),
	}, nil
}
