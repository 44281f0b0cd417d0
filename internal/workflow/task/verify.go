package task

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"agent-team/internal/agent/backend"
	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/judge/ledger"
	"agent-team/internal/judge/verdict"
	"agent-team/internal/plain"
	"agent-team/internal/render"
	"agent-team/internal/roster"
)

// setback is what the engine itself found wrong with the latest work. A verifier's findings are in the journal.
type setback struct {
	NoChange  bool
	Conflicts []string
	Trespass  []string      // paths of other squads, which were taken back out
	Gate      *journal.Gate // when red
}

// verify reports whether the job's head passes. What code can tell is told first, so that no verifier is paid to say it.
func (e *runner) verify(ctx context.Context, j *job, try engine.Scope) (passed bool, err error) {
	if j.isQuestion() {
		return e.askVerifier(ctx, j, try, nil)
	}
	if paths, err := e.fence(ctx, j, try); err != nil || len(paths) > 0 {
		j.setback = setback{Trespass: paths}
		return false, err
	}
	red := j.setback.Gate
	j.setback = setback{NoChange: j.head.Tree == j.base.Tree && len(j.conflicts.Conflicts) == 0}
	if j.setback.NoChange {
		if red != nil && red.Tree == j.head.Tree {
			j.setback.Gate = red
		}
		_, err := try.Record("empty", journal.Event{Type: journal.Noted, Text: "no file was changed"})
		return false, err
	}
	if len(j.conflicts.Conflicts) > 0 {
		if j.setback.Conflicts, err = e.run.Repo.Unresolved(ctx, j.head.Commit, j.conflicts.Conflicts); err != nil {
			return false, err
		} else if len(j.setback.Conflicts) > 0 {
			_, err := try.Record("markers", journal.Event{Type: journal.Noted, Text: "conflict markers remain in " + render.Few(j.setback.Conflicts)})
			return false, err
		}
	}
	gate, err := e.gate(ctx, j, try, engine.Again{})
	if err != nil || gate.Colour == journal.Red {
		return false, err
	}
	if err := e.flag(ctx, j, try, gate); err != nil {
		return false, err
	}
	if passed, err = e.askVerifier(ctx, j, try, gate); err != nil || !passed {
		return false, err
	}
	return e.confirm(ctx, j, try)
}

// gate runs the job's gates on its head.
func (e *runner) gate(ctx context.Context, j *job, scope engine.Scope, again engine.Again) (*journal.Gate, error) {
	gates := e.gatesOf(j)
	gates.Again = again
	gate, err := workspace.Gate(ctx, scope, gates)
	if err == nil {
		j.gated(gate)
	}
	return gate, err
}

// gated notes the latest gate on the job's head, and a red one as the setback.
func (j *job) gated(gate *journal.Gate) {
	j.gate = gate
	if gate.Colour == journal.Red {
		j.setback.Gate = gate
	}
}

// provesNothing reports whether the gate says nothing about the work. One that was red before the run is judged once, on the merged whole.
func (j *job) provesNothing(gate *journal.Gate) bool {
	return gate.Colour == journal.CannotRun || gate.Colour == journal.RedBefore && j.clean
}

// doubt is why the latest gate proves nothing about the job's head, or "".
func (j *job) doubt() string {
	if j.gate == nil || !j.provesNothing(j.gate) {
		return ""
	}
	return "the gate " + workspace.Trouble(j.gate)
}

// whileInDoubt has each resume run a gate again until it proves something.
func (j *job) whileInDoubt() engine.Again {
	return engine.Again{Tries: "again", AfterFirst: true, If: func(event journal.Event) bool { return j.provesNothing(event.Gate) }}
}

// confirm has the last word on work that a judge let through: it reports whether the scope's gate is other than red.
func (e *runner) confirm(ctx context.Context, j *job, scope engine.Scope) (bool, error) {
	gate, err := e.gate(ctx, j, scope, j.whileInDoubt())
	return err == nil && gate.Colour != journal.Red, err
}

func (e *runner) askVerifier(ctx context.Context, j *job, try engine.Scope, gate *journal.Gate) (bool, error) {
	judged, err := e.calls.Judge(ctx, try, "verdict", call.Call{
		Step: journal.StepVerify, Mode: backend.Consult, Space: j.space, Place: j.place(), Unheard: journal.Unverified,
		Again: engine.Again{Tries: "verify", If: func(event journal.Event) bool { return event.Verdict.Word == "unverified" }},
		Seat: prefer(j.verifier, func(staff roster.Staff) (roster.Pick, error) {
			return e.crewed(staff, j).Verifier(e.run.Job(j.Job).Authors())
		}),
		Brief: func(member string, continued bool) (workspace.Brief, error) {
			since, known := j.seen[member]
			if !continued || !known {
				return e.verifyBrief(ctx, j, gate, nil)
			}
			return e.verifyBrief(ctx, j, gate, &since)
		},
	}, func(reply journal.Call) (journal.Event, error) {
		return e.readVerdict(j, reply, "pass", "fail", "unverified")
	})
	if err != nil {
		return false, err
	}
	v := judged.Verdict
	j.verifier, j.seen[v.Member] = v.Member, j.head
	if v.Word == "unverified" {
		return false, engine.Halted(journal.Unverified, "%s could not verify it: %s", v.Member, plain.Line(cmp.Or(v.Reason, "it gave no reason"), 300))
	}
	return v.Word == "pass", nil
}

// readVerdict reads a verifier's or a reviewer's reply about the job's head.
func (e *runner) readVerdict(j *job, reply journal.Call, allowed ...string) (journal.Event, error) {
	reading, err := verdict.Read(reply.Reply, allowed...)
	if err != nil {
		return journal.Event{}, &call.Unclear{Why: err}
	}
	earlier := e.run.Job(j.Job).Findings
	v := ledger.NewVerdict(reply, reading, earlier)
	v.On = j.head
	if reply.Step == journal.StepVerify {
		unruled := ledger.RuleOnFlags(v, e.run.Job(j.Job).Flags, reading.Flags, earlier)
		if j.verifier != "" && (j.seen[j.verifier] != j.head || j.isQuestion()) {
			ledger.Converge(v, earlier)
		}
		if v.Word == "pass" && len(unruled) > 0 {
			return journal.Event{}, &call.Unclear{Why: fmt.Errorf(
				"it passes the work without ruling on %s; give each a line such as `FLAG %s: justified|unjustified why`", render.Few(unruled), unruled[0])}
		}
	}
	now := ledger.After(earlier, v)
	if i := slices.IndexFunc(now, ledger.Blocks); v.Word == "pass" && i >= 0 {
		return journal.Event{}, &call.Unclear{Why: fmt.Errorf("it says pass, yet leaves the blocking finding %s open", now[i].ID)}
	}
	return ledger.Event(v), nil
}
