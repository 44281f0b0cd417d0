package task

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/judge/ledger"
	"agent-team/internal/plain"
	"agent-team/internal/render"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
)

// higherTries is how many attempts a higher tier, and then a takeover, gets.
const higherTries = 2

// rework climbs until the subtask passes: its own executor, the next tier up, and then the orchestrator's decision.
func (e *runner) rework(ctx context.Context, j *job, first journal.Turn) (journal.Outcome, error) {
	passed, err := e.attempts(ctx, j, first, 1+e.rules.MaxReworkCycles)
	if err != nil || passed {
		return j.outcome(journal.Verified, ""), err
	}
	higher, err := e.choose(ctx, j, journal.Escalation, func(staff roster.Staff, now runstate.Job) (roster.Pick, error) {
		return staff.Escalation(now.Tier, now.Authors())
	})
	if err == nil && higher != nil && j.disputes && j.setback.Gate == nil {
		// A wrong finding would cost the higher tier's tries too, so the orchestrator rules first.
		if outcome, err := e.decide(ctx, j, true); !errors.Is(err, errEscalate) {
			return outcome, err
		}
	}
	if err == nil && higher != nil {
		passed, err = e.attempts(ctx, j, *higher, higherTries)
	}
	if err != nil || passed {
		return j.outcome(journal.Verified, ""), err
	}
	return e.decide(ctx, j, false)
}

// verifyMine judges a fix that the user made by hand. If it falls short no model is given it unasked.
func (e *runner) verifyMine(ctx context.Context, j *job) error {
	passed, err := e.verify(ctx, j, j.In("mine", 1))
	if err == nil && !passed {
		return e.failed(j, "your fix did not pass")
	}
	return err
}

func (j *job) outcomeOf(err error) (journal.Outcome, error) {
	return j.outcome(journal.Verified, ""), err
}

func (j *job) outcome(status journal.Status, reason string) journal.Outcome {
	if doubt := j.doubt(); doubt != "" {
		return journal.Outcome{Status: journal.Unverified, Reason: doubt, Usable: true}
	}
	return journal.Outcome{Status: status, Reason: reason}
}

// attempts gives one executor up to limit attempts, and reports whether one passed.
func (e *runner) attempts(ctx context.Context, j *job, turn journal.Turn, limit int) (bool, error) {
	for range limit {
		j.tries++
		try := j.In("try", j.tries)
		if j.tries > 1 && j.slot != nil && !e.withHost(j.Job) {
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

// choose is the step that picks who gets the job next. It returns nil when there is nobody who would leave a verifier.
func (e *runner) choose(ctx context.Context, j *job, kind journal.TurnKind, seat func(roster.Staff, runstate.Job) (roster.Pick, error)) (*journal.Turn, error) {
	return engine.Step[*journal.Turn]{
		Name: string(kind),
		Do: func(engine.Scope) (journal.Event, error) {
			pick, err := seat(e.calls.Staff(nil), e.run.Job(j.Job))
			if err != nil {
				return journal.Event{Type: journal.Noted, Text: fmt.Sprintf("no %s: %v", kind, err)}, context.Cause(ctx)
			}
			return journal.Event{Type: journal.Noted, Turn: &journal.Turn{Kind: kind, Member: pick.Member.Name, Tier: pick.Tier}}, nil
		},
		Result: func(event journal.Event) *journal.Turn { return event.Turn },
	}.Take(j.Scope)
}

// failed ends the job for this reason, with what is wrong with its head.
func (e *runner) failed(j *job, reason string) *engine.Halt {
	halt := engine.Halted(journal.Failed, "%s; %s", reason, e.whatIsWrong(j))
	if red := j.setback.Gate; red != nil {
		halt = halt.Hint("the gate's output is in %s", e.run.Path(red.LastCheck().Log))
	}
	return halt
}

// whatIsWrong says in one line why the job's head has not passed.
func (e *runner) whatIsWrong(j *job) string {
	open := e.run.Job(j.Job).OpenFindings()
	switch i := max(0, slices.IndexFunc(open, ledger.Blocks)); {
	case j.setback.Gate != nil:
		return "the gate is red: " + workspace.Trouble(j.setback.Gate)
	case len(j.setback.Conflicts) > 0:
		return "conflicts remain in " + render.Few(j.setback.Conflicts)
	case len(j.setback.Trespass) > 0:
		return "it changed another squad's " + render.Few(j.setback.Trespass)
	case len(open) > 0:
		return fmt.Sprintf("%s is open: %s", open[i].ID, plain.Line(open[i].Text, 200))
	default:
		return "no file was changed"
	}
}
