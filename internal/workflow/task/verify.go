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
	"agent-team/internal/render"
	"agent-team/internal/roster"
	"agent-team/internal/sanitize"
)

// verifier finds out whether a job's head passes.
type verifier struct {
	run    *engine.Run
	calls  *call.Caller
	agreed *agreement
	gates  *gatekeeper
	briefs *briefer
	opener *opener
}

// setback is what the engine itself found wrong with the latest work. A verifier's findings are in the journal.
type setback struct {
	NoChange  bool
	Conflicts []string
	Trespass  []string      // paths of other squads, which were taken back out
	Gate      *journal.Gate // when red
}

// verify reports whether the job's head passes. What code can tell is told first, so that no verifier is paid to say it.
func (vf *verifier) verify(ctx context.Context, j *job, try engine.Scope) (passed bool, err error) {
	if !j.craft().inFiles {
		return vf.askVerifier(ctx, j, try, nil)
	}
	if paths, err := vf.fence(ctx, j, try); err != nil || len(paths) > 0 {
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
		if j.setback.Conflicts, err = vf.run.Repo.Unresolved(ctx, j.head.Commit, j.conflicts.Conflicts); err != nil {
			return false, err
		} else if len(j.setback.Conflicts) > 0 {
			_, err := try.Record("markers", journal.Event{Type: journal.Noted, Text: "conflict markers remain in " + render.Few(j.setback.Conflicts)})
			return false, err
		}
	}
	gate, err := vf.gates.gate(ctx, j, try, engine.Again{})
	if err != nil || gate.Colour == journal.Red {
		return false, err
	}
	if err := vf.gates.flagWork(ctx, j, try, gate); err != nil {
		return false, err
	}
	if passed, err = vf.askVerifier(ctx, j, try, gate); err != nil || !passed {
		return false, err
	}
	return vf.gates.confirm(ctx, j, try)
}

func (vf *verifier) askVerifier(ctx context.Context, j *job, try engine.Scope, gate *journal.Gate) (bool, error) {
	judged, err := vf.calls.Judge(ctx, try, "verdict", call.Call{
		Step: journal.StepVerify, Mode: backend.Consult, Space: j.space, Place: j.place(), Unheard: journal.Unverified,
		Again: engine.Again{Tries: "verify", If: func(event journal.Event) bool { return event.Verdict.Word == "unverified" }},
		Seat: prefer(j.verifier, func(staff roster.Staff) (roster.Pick, error) {
			return vf.agreed.crewed(staff, j).Verifier(vf.run.Job(j.Job).Authors())
		}),
		Brief: func(member string, continued bool) (workspace.Brief, error) {
			since, known := j.seen[member]
			if !continued || !known {
				return vf.briefs.verifyBrief(ctx, j, gate, nil)
			}
			return vf.briefs.verifyBrief(ctx, j, gate, &since)
		},
	}, func(reply journal.Call) (journal.Event, error) {
		return vf.readVerdict(j, reply, "pass", "fail", "unverified")
	})
	if err != nil {
		return false, err
	}
	v := judged.Verdict
	j.verifier, j.seen[v.Member] = v.Member, j.head
	if v.Word == "unverified" {
		return false, engine.Halted(journal.Unverified, "%s could not verify it: %s", v.Member, sanitize.Line(cmp.Or(v.Reason, "it gave no reason"), 300))
	}
	return v.Word == "pass", nil
}

// readVerdict reads a verifier's or a reviewer's reply about the job's head.
func (vf *verifier) readVerdict(j *job, reply journal.Call, allowed ...string) (journal.Event, error) {
	reading, err := verdict.Read(reply.Reply, allowed...)
	if err != nil {
		return journal.Event{}, &call.Unclear{Why: err}
	}
	earlier := vf.run.Job(j.Job).Findings
	v := ledger.NewVerdict(reply, reading, earlier)
	v.On = j.head
	if reply.Step == journal.StepVerify {
		unruled := ledger.RuleOnFlags(v, vf.run.Job(j.Job).Flags, reading.Flags, earlier)
		if j.verifier != "" && (j.seen[j.verifier] != j.head || !j.craft().inFiles) {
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

func (vf *verifier) review(ctx context.Context, j *job, scope engine.Scope) (bool, error) {
	authors := vf.run.Job(j.Job).Authors()
	for _, s := range vf.agreed.plan.Subtasks {
		authors = engine.Distinct(authors, vf.run.Job(journal.JobID(s.ID)).Authors())
	}
	place := workspace.Place{Files: j.head, Base: j.base}
	judged, err := vf.calls.Judge(ctx, scope, "verdict", call.Call{
		Step: journal.StepReview, Mode: backend.Consult, Space: j.space, Place: place, Unheard: journal.Unverified,
		Seat:  orchestratorSeat(authors),
		Brief: func(string, bool) (workspace.Brief, error) { return vf.briefs.reviewBrief(ctx, j) },
	}, func(reply journal.Call) (journal.Event, error) { return vf.readVerdict(j, reply, "pass", "fail") })
	return err == nil && judged.Verdict.Word == "pass", err
}

// verifyMine judges a fix that the user made by hand. If it falls short no model is given it unasked.
func (vf *verifier) verifyMine(ctx context.Context, j *job) error {
	passed, err := vf.verify(ctx, j, j.In("mine", 1))
	if err == nil && !passed {
		return failed(vf.run, j, "your fix did not pass")
	}
	return err
}
