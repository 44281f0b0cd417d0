package task

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"agent-team/internal/agent/backend"
	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/check"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/judge/ledger"
	"agent-team/internal/judge/verdict"
	"agent-team/internal/render"
	"agent-team/internal/roster"
	"agent-team/internal/sanitize"
	"agent-team/internal/workflow/repro"
)

// verifier finds out whether a job's work passes: it runs the gates, and then asks a model.
type verifier struct {
	log      *engine.Journal
	start    *journal.Start
	repo     *git.Repo
	calls    *call.Caller
	checks   *check.Checker
	agreed   *agreement
	gates    *gatekeeper
	briefs   *briefer
	opener   *opener
	preparer *preparer
	repros   repro.Prover
}

// setback is what the engine itself found wrong with the latest work. A verifier's findings are in the journal.
type setback struct {
	NoChange  bool
	Conflicts []string
	// Trespass lists the files of other squads that the work changed. Those changes have been undone.
	Trespass []string
	// WithTrespass is the work with its changes to other squads' files still in it. A ticket shows them to that squad.
	WithTrespass git.Snapshot
	// Gate is the latest gate if that was red, and otherwise nil.
	Gate *journal.Gate
	// Advice is what a model said must change, when it found that this job was at fault and no other subtask.
	Advice string
	Repros []string // the findings whose scripts still reproduce
}

// verify reports whether the job's work passes. The checks that need no model come first, so that no verifier is
// paid to find what they would.
func (vf *verifier) verify(ctx context.Context, j *job, try engine.Scope) (passed bool, err error) {
	if !j.workKind().inFiles {
		return vf.askVerifier(ctx, j, try, j.verifier, nil)
	}
	withTrespass := j.head
	if paths, err := vf.fence(ctx, j, try); err != nil || len(paths) > 0 {
		j.setback = setback{Trespass: paths, WithTrespass: withTrespass}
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
		if j.setback.Conflicts, err = vf.repo.Unresolved(ctx, j.head.Commit, j.conflicts.Conflicts); err != nil {
			return false, err
		} else if len(j.setback.Conflicts) > 0 {
			_, err := try.Record("markers", journal.Event{Type: journal.Noted, Text: "conflict markers remain in " + render.Few(j.setback.Conflicts)})
			return false, err
		}
	}
	if err := vf.gates.awaitBaseline(ctx); err != nil {
		return false, err
	}
	vf.preparer.beforeGate(j, try)
	defer func() { vf.preparer.afterVerdict(j, passed) }()
	gate, err := vf.gates.gate(ctx, j, try, engine.Again{})
	if err != nil || gate.Colour == journal.Red {
		return false, err
	}
	if green, err := vf.recheck(ctx, j, try); err != nil || !green {
		return false, err
	}
	if err := vf.gates.flagWork(ctx, j, try, gate); err != nil {
		return false, err
	}
	vf.preparer.beforeVerifier(j)
	if passed, err = vf.askVerifiers(ctx, j, try, gate); err != nil || !passed {
		return false, err
	}
	return vf.gates.confirm(ctx, j, try)
}

// recheck runs the findings' scripts on the job's work, and reports whether none shows a blocking defect. For a
// merge it also runs the scripts of the subtasks that were merged.
func (vf *verifier) recheck(ctx context.Context, j *job, scope engine.Scope) (green bool, err error) {
	j.proved, err = vf.repros.Recheck(ctx, scope, j.subject())
	if len(j.proved) == 0 {
		return err == nil, err
	}
	j.setback.Repros = j.proved
	j.disputes = !slices.ContainsFunc(j.proved, func(id string) bool { return !slices.Contains(j.disputed, id) })
	return false, err
}

// askVerifier asks the member with this name, or else whoever has the seat.
func (vf *verifier) askVerifier(ctx context.Context, j *job, try engine.Scope, name string, gate *journal.Gate) (bool, error) {
	v, err := vf.judge(ctx, j, try, call.Call{
		Step: journal.StepVerify, Mode: backend.Consult, Space: j.space, Place: j.place(), Unheard: journal.Unverified,
		Again: engine.Again{Tries: "verify", If: func(event journal.Event) bool { return event.Verdict.Word == "unverified" }},
		Seat: prefer(name, func(staff roster.Staff) (roster.Pick, error) {
			return vf.agreed.withPreferredMembers(staff, j).Verifier(vf.log.Job(j.Job).Authors())
		}),
		Brief: func(member string, continued bool) (workspace.Brief, error) {
			since, known := j.seen[member]
			if !continued || !known {
				return vf.briefs.verifyBrief(ctx, j, member, gate, nil)
			}
			return vf.briefs.verifyBrief(ctx, j, member, gate, &since)
		},
	}, "pass", "fail", "unverified")
	if err != nil {
		return false, err
	}
	j.verifier, j.seen[v.Member] = v.Member, j.head
	if v.Word == "unverified" {
		reason := sanitize.Flat(cmp.Or(v.Reason, "it gave no reason"))
		return false, engine.Halted(journal.Unverified, "%s could not verify it: %s", v.Member, reason)
	}
	return v.Word == "pass", nil
}

// judge gets a verifier's or a reviewer's verdict on the job's work. It then runs the scripts that came with the
// findings, and returns the verdict as their outcomes have changed it.
func (vf *verifier) judge(
	ctx context.Context, j *job, scope engine.Scope, ask call.Call, allowed ...string,
) (*journal.Verdict, error) {
	if j.workKind().inFiles {
		ask.Lab = vf.checks.LabFor(j.subject())
	}
	read := func(reply journal.Call, reading verdict.Reading) (journal.Event, error) {
		return vf.readVerdict(j, reply, reading)
	}
	judged, err := vf.calls.Judge(ctx, scope, "verdict", ask, func(reply journal.Call) (journal.Event, error) {
		reading, err := verdict.Read(reply.Reply, allowed...)
		if err != nil {
			return journal.Event{}, &call.Unclear{Why: err}
		}
		return read(reply, reading)
	})
	if err != nil || judged.Verdict.Word == "unverified" || !j.workKind().inFiles {
		return judged.Verdict, err
	}
	hearing := repro.Hearing{
		Verdict: judged.Verdict, Subject: j.subject(), Call: ask, Read: read, Strict: vf.start.Options.Strict && !j.hadStrictRound,
	}
	outcome, err := vf.repros.Weigh(ctx, scope, hearing)
	j.proved = outcome.Proved
	return outcome.Verdict, err
}

// readVerdict checks a verifier's or a reviewer's reply against what is known of the job's head.
func (vf *verifier) readVerdict(j *job, reply journal.Call, reading verdict.Reading) (journal.Event, error) {
	earlier := vf.log.Job(j.Job).Findings
	v := ledger.NewVerdict(reply, reading, earlier)
	v.On = j.head
	unruled := ledger.RuleOnFlags(v, vf.log.Job(j.Job).Flags, reading.Flags, earlier)
	if reply.Step == journal.StepVerify && j.verifier != "" && (j.seen[j.verifier] != j.head || !j.workKind().inFiles) {
		ledger.Converge(v, earlier)
	}
	if v.Word == "pass" && len(unruled) > 0 {
		return journal.Event{}, &call.Unclear{Why: ledger.Unruled(unruled)}
	}
	now := ledger.After(earlier, v)
	if i := slices.IndexFunc(now, ledger.Blocks); v.Word == "pass" && i >= 0 {
		return journal.Event{}, &call.Unclear{Why: fmt.Errorf("it says pass, yet leaves the blocking finding %s open", now[i].ID)}
	}
	return ledger.Event(v), nil
}

func (vf *verifier) review(ctx context.Context, j *job, scope engine.Scope) (bool, error) {
	authors := vf.log.Job(j.Job).Authors()
	for _, s := range vf.agreed.plan.Subtasks {
		authors = engine.Distinct(authors, vf.log.Job(journal.JobID(s.ID)).Authors())
	}
	v, err := vf.judge(ctx, j, scope, call.Call{
		Step: journal.StepReview, Mode: backend.Consult, Space: j.space, Place: j.place(), Unheard: journal.Unverified,
		Seat:  orchestratorSeat(authors),
		Brief: func(string, bool) (workspace.Brief, error) { return vf.briefs.reviewBrief(ctx, j) },
	}, "pass", "fail")
	return err == nil && v.Word == "pass", err
}

// verifyMine judges a fix that the user made by hand. If the fix does not pass, the job fails: no model reworks it
// unless the user asks.
func (vf *verifier) verifyMine(ctx context.Context, j *job) error {
	passed, err := vf.verify(ctx, j, j.In("mine", 1))
	if err == nil && !passed {
		return failed(vf.log, j, "your fix did not pass")
	}
	return err
}
