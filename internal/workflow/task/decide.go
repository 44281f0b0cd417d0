package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/judge/ledger"
	"agent-team/internal/judge/verdict"
	"agent-team/internal/render"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
)

// errEscalate says that the orchestrator has upheld a disputed finding, so the next tier's executor gets the job.
var errEscalate = errors.New("the finding stands")

// choices says which decisions a judge may take on a job that has not passed. It may always abandon the job.
type choices struct {
	Accept, Escalate, Takeover bool
	// Reopen lists the subtasks that the job depends on, any of which the judge may send back.
	Reopen []string
}

// manager returns the member who decides for the job's squad. It returns "" if there is none, or if that member
// wrote some of the work, since nobody may rule on their own work.
func (rw *reworker) manager(j *job) string {
	if name := rw.agreed.managerOf(j.subtask); !slices.Contains(rw.log.Job(j.Job).Authors(), name) {
		return name
	}
	return ""
}

// rule asks the squad's manager, or else the orchestrator, to pick one of the open choices. It allows accepting the
// work only if the gate is not red and no conflict remains.
func (rw *reworker) rule(ctx context.Context, j *job, scope engine.Scope, open *choices) (*journal.Verdict, error) {
	gate := j.setback.Gate
	var err error
	if gate == nil {
		if gate, err = rw.gates.gate(ctx, j, scope, engine.Again{}); err != nil {
			return nil, err
		}
	}
	open.Accept = gate.Colour != journal.Red && len(j.setback.Conflicts) == 0
	decision, err := rw.calls.Judge(ctx, scope, "verdict", call.Call{
		Step: journal.StepDecide, Mode: backend.Consult, Space: j.space, Place: j.place(), Unheard: journal.Unverified,
		Seat:  givenTo(rw.manager(j), orchestratorSeat(rw.log.Job(j.Job).Authors())),
		Brief: func(string, bool) (workspace.Brief, error) { return rw.briefs.decideBrief(ctx, j, gate, *open) },
	}, func(reply journal.Call) (journal.Event, error) { return rw.readDecision(j, reply, *open) })
	return decision.Verdict, err
}

// settleDispute has the orchestrator rule on findings whose scripts the reconciler calls wrong, and reports whether
// the merge may go on. A ruling for the reconciler closes only those findings: its changes must still be verified.
func (rw *reworker) settleDispute(ctx context.Context, j *job) (bool, error) {
	scope, open := j.In("decide", j.tries), choices{}
	v, err := rw.rule(ctx, j, scope, &open)
	if err != nil || v.Word != "accept" || !open.Accept {
		return false, err
	}
	j.proved = nil
	if j.head.Tree == j.base.Tree {
		j.setback = setback{}
		return true, nil
	}
	return rw.verifier.verify(ctx, j, scope.In("overruled", 1))
}

// decide asks the orchestrator, or the squad's manager, what to do with a subtask that has not passed, and carries
// that out. With dispute, the executor calls a finding wrong, and a higher tier has yet to try.
func (rw *reworker) decide(ctx context.Context, j *job, dispute bool) (journal.Outcome, error) {
	scope, open := j.In("decide", j.tries), choices{Escalate: dispute, Takeover: true}
	upstream := rw.agreed.upstream(j.subtask)
	for _, s := range upstream {
		open.Reopen = append(open.Reopen, s.ID)
	}
	v, err := rw.rule(ctx, j, scope, &open)
	if err != nil {
		return journal.Outcome{}, err
	}
	passed := false
	reason := fmt.Sprintf("%s abandoned it after %s", v.Member, render.Count(j.tries, "attempt"))
	if v.Reason != "" {
		reason += `, saying "` + sanitize.Line(v.Reason, 400) + `"`
	}
	switch v.Word {
	case "accept":
		if open.Accept {
			if passed, err = rw.gates.confirm(ctx, j, scope); passed {
				return j.outcome(journal.Accepted, fmt.Sprintf("by %s: %s", v.Member, sanitize.Flat(v.Reason))), nil
			}
		}
		reason = v.Member + " would accept it, which no model may do"
	case "escalate":
		return journal.Outcome{}, errEscalate
	case "reopen":
		return journal.Outcome{}, rw.tickets.raise(ctx, j, scope, complaint{suspects: upstream, ruling: v})
	case "takeover":
		var turn *journal.Turn
		if turn, err = rw.choose(ctx, j, journal.Takeover, func(staff roster.Staff, now runstate.Job) (roster.Pick, error) {
			if pick, err := staff.Worker(v.Member, now.Authors()); err == nil && v.Member == rw.manager(j) {
				return pick, nil
			}
			return staff.Takeover(now.Authors())
		}); turn != nil {
			passed, err = rw.attempts(ctx, j, *turn, higherTries)
		}
		reason = "no takeover got it through"
	}
	if err != nil || passed {
		return j.outcome(journal.Verified, ""), err
	}
	return journal.Outcome{}, failed(rw.log, j, reason)
}

func (rw *reworker) readDecision(j *job, reply journal.Call, open choices) (journal.Event, error) {
	allowed := []string{"accept", "takeover", "abandon"}
	if open.Escalate {
		allowed = append(allowed, "escalate")
	}
	reading, err := verdict.Read(reply.Reply, allowed...)
	id, note, unknown := verdict.Reopen(reply.Reply, open.Reopen)
	switch {
	case unknown != nil:
		err = unknown
	case id != "" && reading.Verdict == "accept":
		err = errors.New("it both accepts the work and reopens " + id)
	case id != "":
		v := &journal.Verdict{Step: reply.Step, Member: reply.Member, Word: "reopen", Reopen: id, On: j.head}
		v.Reason = cmp.Or(note, strings.TrimSpace(sanitize.WithoutThinking(reply.Reply)))
		return ledger.Event(v), nil
	}
	accepts := reading.Verdict == "accept" && open.Accept
	if err == nil && accepts && reading.Reason == "" {
		err = errors.New("accept needs a reason, on a line that begins with REASON")
	}
	if err != nil {
		return journal.Event{}, &call.Unclear{Why: err}
	}
	v := &journal.Verdict{Step: reply.Step, Member: reply.Member, Word: reading.Verdict, On: j.head, Reason: reading.Reason}
	if accepts {
		v.Findings = overridden(rw.log.Job(j.Job).Findings, reading.Reason)
	}
	return ledger.Event(v), nil
}

// overridden returns a copy of each blocking finding that is still open, marked as overridden for this reason.
func overridden(findings []journal.Finding, reason string) (closed []journal.Finding) {
	for _, f := range findings {
		if ledger.Blocks(f) {
			f.State, f.Why = journal.Overridden, reason
			closed = append(closed, f)
		}
	}
	return closed
}
