package protocol

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"agent-team/internal/backend"
	"agent-team/internal/journal"
	"agent-team/internal/plain"
	"agent-team/internal/roster"
	"agent-team/internal/run"
	"agent-team/internal/verdict"
)

// higherTries is how many attempts a higher tier, and then a takeover, gets.
const higherTries = 2

// rework climbs until the subtask passes: its own executor, the next tier up, and then the orchestrator's decision.
func (e *engine) rework(ctx context.Context, j *job) (journal.Outcome, error) {
	passed, err := e.attempts(ctx, j, journal.Turn{Kind: journal.First}, 1+e.rules.MaxReworkCycles)
	if err == nil && !passed {
		passed, err = e.handOn(ctx, j, journal.Escalation, func(staff roster.Staff, now journal.Job) (roster.Pick, error) {
			return staff.Escalation(now.Tier, now.Authors())
		})
	}
	if err == nil && !passed {
		return e.decide(ctx, j)
	}
	return j.outcome(journal.Verified, ""), err
}

func (j *job) outcome(status journal.Status, reason string) journal.Outcome {
	if j.doubt != "" {
		return journal.Outcome{Status: journal.Unverified, Reason: j.doubt, Usable: true}
	}
	return journal.Outcome{Status: status, Reason: reason}
}

// attempts gives one executor up to limit attempts, and reports whether one passed.
func (e *engine) attempts(ctx context.Context, j *job, turn journal.Turn, limit int) (bool, error) {
	for range limit {
		j.tries++
		try := j.In("try", j.tries)
		if j.tries > 1 && j.slot != nil {
			if err := j.slot.requeue(ctx); err != nil {
				return false, err
			}
		}
		if _, err := try.Record("turn", journal.Event{Type: journal.Tried, Turn: &turn, Text: describeTurn(turn, j.tries)}); err != nil {
			return false, err
		}
		changed, err := e.work(ctx, j, try, turn)
		if err != nil {
			return false, err
		}
		if !changed && turn.Kind != journal.First {
			// The verdict on this tree is known, and asking the same executor again would get the same.
			_, err := try.Record("idle", journal.Event{Type: journal.Noted, Text: "the " + string(turn.Kind) + " changed nothing"})
			return false, err
		}
		if passed, err := e.verify(ctx, j, try); passed || err != nil {
			return passed, err
		}
		turn = journal.Turn{Kind: journal.Rework}
	}
	return false, nil
}

func describeTurn(turn journal.Turn, attempt int) string {
	switch turn.Kind {
	case journal.First:
		return ""
	case journal.Rework:
		return fmt.Sprintf("rework: attempt %d", attempt)
	default:
		return fmt.Sprintf("%s: attempt %d goes to %s", turn.Kind, attempt, turn.Member)
	}
}

// handOn gives the job to another member for two attempts, unless there is none who would leave a verifier.
func (e *engine) handOn(ctx context.Context, j *job, kind journal.TurnKind, seat func(roster.Staff, journal.Job) (roster.Pick, error)) (bool, error) {
	choice, err := j.Step(string(kind), func() (journal.Event, error) {
		pick, err := seat(e.Staff(nil), e.Job(j.Job))
		if err != nil {
			return journal.Event{Type: journal.Noted, Text: fmt.Sprintf("no %s: %v", kind, err)}, context.Cause(ctx)
		}
		return journal.Event{Type: journal.Noted, Turn: &journal.Turn{Kind: kind, Member: pick.Member.Name, Tier: pick.Tier}}, nil
	})
	if err != nil || choice.Turn == nil {
		return false, err
	}
	return e.attempts(ctx, j, *choice.Turn, higherTries)
}

// decide asks the orchestrator what becomes of a subtask that no executor got through.
func (e *engine) decide(ctx context.Context, j *job) (journal.Outcome, error) {
	scope := j.In("decide", 1)
	gate := journal.Event{Gate: j.setback.Gate}
	var err error
	if gate.Gate == nil {
		if gate, err = e.gate(ctx, j, scope); err != nil {
			return journal.Outcome{}, err
		}
	}
	acceptable := gate.Gate.Colour != journal.Red && len(j.setback.Conflicts) == 0
	event, err := scope.Judge(ctx, "verdict", run.Call{
		Step: journal.StepDecide, Mode: backend.Consult, Space: j.space, Place: j.place(), Unheard: journal.Unverified,
		Seat:  e.orchestrator(e.Job(j.Job).Authors()),
		Brief: func(string, bool) (run.Brief, error) { return e.decideBrief(ctx, j, gate.Gate, acceptable) },
	}, func(reply journal.Call) (journal.Event, error) { return e.readDecision(ctx, j, reply, acceptable) })
	if err != nil {
		return journal.Outcome{}, err
	}

	v, passed := event.Verdict, false
	reason := fmt.Sprintf("%s abandoned it after %d attempts", v.Member, j.tries)
	switch v.Word {
	case "accept":
		if acceptable {
			if passed, err = e.confirm(ctx, j, scope, gate); passed {
				return j.outcome(journal.Accepted, fmt.Sprintf("by %s: %s", v.Member, plain.Line(v.Reason, 300))), nil
			}
		}
		reason = v.Member + " would accept it, which no model may do"
	case "takeover":
		passed, err = e.handOn(ctx, j, journal.Takeover, func(staff roster.Staff, now journal.Job) (roster.Pick, error) {
			return staff.Takeover(now.Authors())
		})
		reason = "no takeover got it through"
	}
	if err != nil || passed {
		return j.outcome(journal.Verified, ""), err
	}
	return journal.Outcome{}, run.Halted(journal.Failed, "%s; %s", reason, e.whatIsWrong(j))
}

func (e *engine) readDecision(ctx context.Context, j *job, reply journal.Call, acceptable bool) (journal.Event, error) {
	reading, err := verdict.Read(reply.Reply, "accept", "takeover", "abandon")
	accepts := reading.Verdict == "accept" && acceptable
	if err == nil && accepts && reading.Reason == "" {
		err = errors.New("accept needs a reason, on a line that begins with REASON")
	}
	if err != nil {
		return journal.Event{}, &run.Unclear{Why: err}
	}
	v := &journal.Verdict{Step: reply.Step, Member: reply.Member, Word: reading.Verdict, On: j.head, Reason: reading.Reason}
	for _, f := range e.Job(j.Job).Findings {
		if accepts && blocks(f) {
			f.State, f.Why = journal.Overridden, reading.Reason
			v.Findings = append(v.Findings, f)
		}
	}
	return judged(v), j.space.Restore(ctx, j.place())
}

// whatIsWrong says in one line why the job's head has not passed.
func (e *engine) whatIsWrong(j *job) string {
	open := e.Job(j.Job).OpenFindings()
	switch i := max(0, slices.IndexFunc(open, blocks)); {
	case j.setback.Gate != nil:
		return "the gate is red: " + run.Trouble(j.setback.Gate)
	case len(j.setback.Conflicts) > 0:
		return "conflicts remain in " + list(j.setback.Conflicts)
	case len(open) > 0:
		return fmt.Sprintf("%s is open: %s", open[i].ID, plain.Line(open[i].Text, 200))
	default:
		return "no file was changed"
	}
}
