package repro

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/check"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/judge/ledger"
	"agent-team/internal/judge/verdict"
	"agent-team/internal/roster"
)

// Hearing is a verdict whose findings may have scripts, and how it was got.
type Hearing struct {
	Verdict *journal.Verdict
	Subject check.Subject // that it is about
	Call    call.Call
	// Read turns a reply's reading into a verdict event, as it did for Verdict.
	Read func(journal.Call, verdict.Reading) (journal.Event, error)
	// Strict says that minor findings go to a rework too.
	Strict bool
}

// Outcome is the verdict that stands.
type Outcome struct {
	Verdict *journal.Verdict
	Proved  []string // the ids of the blocking findings that reproduce
}

// Weigh runs the verdict's scripts. Where one does not show its finding and a rework would follow,
// the judge sees the output once, and may change its verdict. A pass costs no further call.
// A regression that is proved fails the work, unless its judge has said that the task asks for it.
func (p Prover) Weigh(ctx context.Context, s engine.Scope, h Hearing) (Outcome, error) {
	v, ran, err := p.runScripts(ctx, s, h)
	if err != nil {
		return Outcome{Verdict: h.Verdict}, err
	}
	if failed := ledger.ForRegressions(v, ran); failed != nil {
		v, ran = failed, ledger.After(ran, failed)
		_, err = engine.Effect{
			Name: "regressions", Inputs: []string{v.On.Tree},
			Do: func(engine.Scope) (journal.Event, error) { return ledger.Event(v), nil },
		}.Take(s)
	}
	outcome := Outcome{Verdict: v}
	for _, f := range ran {
		if ledger.Holds(f) {
			outcome.Proved = append(outcome.Proved, f.ID)
		}
	}
	return outcome, err
}

// runScripts returns the judge's last verdict, and the findings whose scripts were run for it.
func (p Prover) runScripts(ctx context.Context, s engine.Scope, h Hearing) (*journal.Verdict, []journal.Finding, error) {
	ran, err := p.runNew(ctx, s.In("look", 1), h.Subject, h.Verdict)
	doubted := slices.DeleteFunc(slices.Clone(ran), func(f journal.Finding) bool {
		return f.State != journal.Open || !f.Repro.Is(journal.NotReproduced) && !f.Repro.Is(journal.Broken)
	})
	if err != nil || len(doubted) == 0 || h.Verdict.Word == "pass" && !h.Strict {
		return h.Verdict, ran, err
	}
	second := s.In("look", 2)
	v, err := p.askAgain(ctx, second, h, doubted)
	if err != nil || v == nil {
		return h.Verdict, ran, err
	}
	mended, err := p.runNew(ctx, second, h.Subject, v)
	ran = ledger.After(ledger.After(ran, v), &journal.Verdict{Findings: mended})
	return v, ran, err
}

// askAgain returns the judge's second verdict, or nil when it cannot give one: its findings then stand.
func (p Prover) askAgain(
	ctx context.Context, s engine.Scope, h Hearing, doubted []journal.Finding,
) (*journal.Verdict, error) {
	if _, unheard := s.Finished("unheard"); unheard {
		return nil, nil
	}
	judge, ask := h.Verdict.Member, h.Call
	ask.Again, ask.Unheard, ask.Lab = engine.Again{}, journal.Unverified, nil
	ask.Seat = func(staff roster.Staff) (roster.Pick, error) {
		if pick, ok := call.Again(staff, judge, ""); ok {
			return pick, nil
		}
		return roster.Pick{}, fmt.Errorf("%s cannot be asked", judge)
	}
	ask.Brief = func(member string, continued bool) (workspace.Brief, error) {
		return p.brief(s.Job, h.Call, doubted, member, continued)
	}
	judged, err := p.calls.Judge(ctx, s, "verdict", ask, func(reply journal.Call) (journal.Event, error) {
		return h.readAgain(reply, p.log.Job(s.Job).Findings)
	})
	halt, halted := errors.AsType[*engine.Halt](err)
	if !halted || halt.Status == journal.Stopped && halt.RetryAt.IsZero() {
		return judged.Verdict, err
	}
	text := judge + " could not look at its scripts' output, so its findings stand"
	_, err = s.Record("unheard", journal.Event{Type: journal.Warned, Text: text})
	return nil, err
}

// brief comes after the first one for a judge that has lost its conversation.
func (p Prover) brief(
	job journal.JobID, first call.Call, doubted []journal.Finding, member string, continued bool,
) (workspace.Brief, error) {
	others := slices.DeleteFunc(p.log.Job(job).OpenFindings(), func(f journal.Finding) bool {
		return slices.ContainsFunc(doubted, func(d journal.Finding) bool { return d.ID == f.ID })
	})
	look, err := first.Space.Packet().Brief("second-look", struct{ Doubted, Others []journal.Finding }{doubted, others})
	if err != nil || continued {
		return look, err
	}
	whole, err := first.Brief(member, false)
	maps.Copy(look.Files, whole.Files)
	return workspace.Brief{Text: whole.Text + "\n" + look.Text, Files: look.Files}, err
}

// readAgain reads a second verdict on the same files. Nothing was fixed since the first, so a finding is
// either withdrawn in so many words or still open.
func (h Hearing) readAgain(reply journal.Call, earlier []journal.Finding) (journal.Event, error) {
	reading, err := verdict.Read(reply.Reply, "pass", "fail")
	if err != nil {
		return journal.Event{}, &call.Unclear{Why: err}
	}
	blocks := slices.ContainsFunc(reading.Findings, func(f verdict.Finding) bool { return f.Blocking })
	for _, f := range earlier {
		if f.State != journal.Open {
			continue
		}
		i := slices.IndexFunc(reading.Rulings, func(r verdict.Ruling) bool { return r.ID == f.ID })
		if i < 0 {
			i, reading.Rulings = len(reading.Rulings), append(reading.Rulings, verdict.Ruling{ID: f.ID, Why: f.Why})
		}
		if ruling := &reading.Rulings[i]; ruling.State == verdict.Withdrawn || ruling.State == verdict.Fixed {
			ruling.State = verdict.Withdrawn
		} else {
			ruling.State, blocks = verdict.Open, blocks || f.Blocking
		}
	}
	if blocks != (reading.Verdict == "fail") {
		return journal.Event{}, &call.Unclear{Why: errors.New("the verdict must be fail exactly while a blocking " +
			"finding is open, and a finding is open until you write a line such as `F1: withdrawn why`")}
	}
	event, err := h.Read(reply, reading)
	if err == nil {
		event.Verdict.Second = true
	}
	return event, err
}
