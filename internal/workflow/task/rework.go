package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/check"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/judge/ledger"
	"agent-team/internal/judge/verdict"
	"agent-team/internal/render"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
)

// higherTries is how many attempts a higher tier, and then a takeover, gets.
const higherTries = 2

// reworker gives a job to members until it passes, or nobody is left.
type reworker struct {
	log      *engine.Journal
	start    *journal.Start
	calls    *call.Caller
	rules    roster.Rules
	agreed   *agreement
	gates    *gatekeeper
	briefs   *briefer
	verifier *verifier
	tickets  *ticketer
	opener   *opener
	preparer *preparer
	checks   *check.Checker
}

// errStands says that the fix for a ticket changed nothing, so the subtask is as it was.
var errStands = errors.New("the work stands")

// judge reports whether the job's head passes. Where the fault may be another subtask's, the error is sentBack.
func (rw *reworker) judge(ctx context.Context, j *job, try engine.Scope) (bool, error) {
	passed, err := rw.verifier.verify(ctx, j, try)
	if passed || err != nil || j.polished {
		return passed, err
	}
	return false, rw.tickets.raiseUpstream(ctx, j, try)
}

// rework climbs until the subtask passes: its own executor, the next tier up, and then the orchestrator's decision.
func (rw *reworker) rework(ctx context.Context, j *job, first journal.Turn) (journal.Outcome, error) {
	passed, err := rw.attempts(ctx, j, first, 1+rw.rules.MaxReworkCycles)
	if err != nil || passed {
		return j.outcome(journal.Verified, ""), err
	}
	higher, err := rw.choose(ctx, j, journal.Escalation, func(staff roster.Staff, now runstate.Job) (roster.Pick, error) {
		return staff.Escalation(now.Tier, now.Authors())
	})
	if err == nil && higher != nil && j.disputes && j.setback.Gate == nil {
		// A wrong finding would cost the higher tier's tries too, so the orchestrator rules first.
		if outcome, err := rw.decide(ctx, j, true); !errors.Is(err, errEscalate) {
			return outcome, err
		}
	}
	if err == nil && higher != nil {
		passed, err = rw.attempts(ctx, j, *higher, higherTries)
	}
	if err != nil || passed {
		return j.outcome(journal.Verified, ""), err
	}
	return rw.decide(ctx, j, false)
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
func (rw *reworker) attempts(ctx context.Context, j *job, turn journal.Turn, limit int) (bool, error) {
	for range limit {
		j.tries++
		try := j.In("try", j.tries)
		if j.tries > 1 && j.slot != nil && !withHost(rw.log, j.Job) {
			if err := j.slot.requeue(ctx); err != nil {
				return false, err
			}
		}
		if _, err := try.Record("turn", journal.Event{Type: journal.Tried, Turn: &turn, Text: describeTurn(turn, j.tries)}); err != nil {
			return false, err
		}
		changed, err := rw.work(ctx, j, try, turn)
		if err != nil {
			return false, err
		}
		if !changed && turn.Kind != journal.First {
			// The verdict on this tree is known, and asking the same executor again would get the same.
			_, err := try.Record("idle", journal.Event{Type: journal.Noted, Text: "the " + string(turn.Kind) + " changed nothing"})
			return false, err
		}
		_, gated := try.Finished("gate") // by an earlier release
		if j.tries == 1 && j.stood != nil && j.stood.Tree == j.head.Tree && !gated {
			_, err := try.Record("idle", journal.Event{Type: journal.Noted, Text: "the fix changed nothing, so the work stands as it was"})
			return false, cmp.Or(err, errStands)
		}
		if passed, err := rw.judge(ctx, j, try); passed || err != nil {
			return passed, err
		}
		if j.contested() { // more tries would only repeat the dispute
			return false, nil
		}
		turn = journal.Turn{Kind: journal.Rework}
	}
	return false, nil
}

func describeTurn(turn journal.Turn, attempt int) string {
	switch turn.Kind {
	case journal.First:
		return ""
	case journal.Strict:
		return "--strict: one more round, for the minor findings"
	case journal.Rework:
		return fmt.Sprintf("rework: attempt %d", attempt)
	default:
		return fmt.Sprintf("%s: attempt %d goes to %s", turn.Kind, attempt, turn.Member)
	}
}

// choose is the step that picks who gets the job next. It returns nil when there is nobody who would leave a verifier.
func (rw *reworker) choose(ctx context.Context, j *job, kind journal.TurnKind, seat func(roster.Staff, runstate.Job) (roster.Pick, error)) (*journal.Turn, error) {
	return engine.Step[*journal.Turn]{
		Name: string(kind),
		Do: func(engine.Scope) (journal.Event, error) {
			pick, err := seat(rw.calls.Staff(nil), rw.log.Job(j.Job))
			if err != nil {
				return journal.Event{Type: journal.Noted, Text: fmt.Sprintf("no %s: %v", kind, err)}, context.Cause(ctx)
			}
			return journal.Event{Type: journal.Noted, Turn: &journal.Turn{Kind: kind, Member: pick.Member.Name, Tier: pick.Tier}}, nil
		},
		Result: func(event journal.Event) *journal.Turn { return event.Turn },
	}.Take(j.Scope)
}

// failed ends the job for this reason, with what is wrong with its head.
func failed(log *engine.Journal, j *job, reason string) *engine.Halt {
	halt := engine.Halted(journal.Failed, "%s; %s", reason, whatIsWrong(log, j))
	if red := j.setback.Gate; red != nil {
		halt = halt.With(log.OutputHint("the gate's output", red.LastCheck().Log))
		if earlier := red.LastCheck().From; earlier != "" {
			const outdated = "if the task is to change what that test checks: team apply %s, then run the task without --after"
			halt = halt.Hint(outdated, earlier)
		}
	}
	return halt
}

// whatIsWrong says in one line why the job's head has not passed.
func whatIsWrong(log *engine.Journal, j *job) string {
	open := log.Job(j.Job).OpenFindings()
	switch i := max(0, slices.IndexFunc(open, ledger.Blocks)); {
	case j.setback.Gate != nil:
		return "the gate is red: " + j.setback.Gate.Trouble()
	case len(j.setback.Conflicts) > 0:
		return "conflicts remain in " + render.Few(j.setback.Conflicts)
	case len(j.setback.Trespass) > 0:
		return "it changed another squad's " + render.Few(j.setback.Trespass)
	case len(open) > 0:
		if text := sanitize.Flat(open[i].Text); len(text) <= 200 {
			return open[i].ID + " is open: " + text
		}
		return open[i].ID + " is open" // a part of it might mislead, and the report has all of it
	default:
		return "no file was changed"
	}
}

// reconcile has the reconciler mend the job until its change is gated and verified, within the tries that the job has left.
// A person's retry gets one try, even where the rules allow none.
func (rw *reworker) reconcile(ctx context.Context, j *job, limit int) error {
	now := rw.log.Job(j.Job)
	if now.Retried {
		limit = max(limit, 1)
	}
	passed, err := rw.attempts(ctx, j, journal.Turn{Kind: journal.First, Member: now.Retry.Member}, limit-j.tries)
	if err == nil && !passed && j.contested() {
		passed, err = rw.settleDispute(ctx, j)
	}
	if err != nil || passed {
		return err
	}
	reason := fmt.Sprintf("the work could not be reconciled in %d tries", j.tries)
	if j.tries == 0 {
		reason = "the work needs reconciling, and rules.max_rework_cycles allows no try"
	}
	return failed(rw.log, j, reason).
		Hint("your files are untouched; the merged work is in %s", rw.start.JobRef(j.Job))
}

// work gives the job to an executor for one turn, and takes its snapshot. It reports whether the work changed.
func (rw *reworker) work(ctx context.Context, j *job, try engine.Scope, turn journal.Turn) (changed bool, err error) {
	craft, place := j.craft(), j.place()
	place.Built = craft.inFiles
	if craft.inFiles { // so that the worker's setup is that of the project which it works in
		if err := rw.checks.FindFor(ctx, j.subject()); err != nil {
			return false, err
		}
	}
	seat := j.seatOf(cmp.Or(turn.Tier, rw.log.Job(j.Job).Tier))
	reply, err := rw.calls.Call(ctx, try, "work", call.Call{
		Step: j.step, Mode: craft.mode, Space: j.space, Place: place,
		Seat: func(staff roster.Staff) (roster.Pick, error) {
			pick, err := rw.executorSeat(staff, j, turn)
			seat = j.seatOf(pick.Tier)
			return pick, err
		},
		Brief: func(member string, continued bool) (workspace.Brief, error) {
			rw.preparer.whileWorking(j)
			return rw.briefs.workBrief(ctx, j, seat, continued && j.briefed[member])
		},
	})
	if err != nil {
		return false, err
	}
	j.briefed[reply.Member] = true
	if !craft.inFiles {
		changed, j.answer = reply.Reply != j.answer, reply.Reply
		return changed, nil
	}
	j.disputed = nil
	for _, ruling := range verdict.Rulings(reply.Reply) {
		if ruling.State == verdict.Disputed {
			j.disputed = append(j.disputed, ruling.ID)
		}
	}
	before := j.head
	j.head, err = j.space.Save(ctx, try, before, fmt.Sprintf("%s: attempt %d by %s", j.Job, j.tries, reply.Member))
	j.disputes = len(j.disputed) > 0 && j.head.Tree == before.Tree
	// Work that the fence sent back has had no verdict yet, so it is news even when nothing more was done to it.
	return j.head.Tree != before.Tree || len(j.setback.Trespass) > 0, err
}

func (rw *reworker) executorSeat(staff roster.Staff, j *job, turn journal.Turn) (roster.Pick, error) {
	now := rw.log.Job(j.Job)
	if turn.Kind == journal.Rework || turn.Kind == journal.Strict {
		turn.Member, turn.Tier = now.Executor, now.Tier
	}
	if pick, ok := call.Again(staff, turn.Member, turn.Tier); ok {
		return pick, nil
	}
	if j.step == journal.StepReconcile {
		return staff.Reconciler(now.Authors())
	}
	if turn.Tier == "" {
		turn.Tier = roster.Tier(j.subtask.Tier)
	}
	staff = rw.agreed.crewed(staff, j)
	apart := staff
	if apart.Judges = finders(rw.log, j.Job); len(apart.Judges) > 0 {
		if pick, err := apart.Executor(turn.Tier, now.Authors()); err == nil {
			return pick, nil
		}
	}
	return staff.Executor(turn.Tier, now.Authors())
}

// seatOf is the seat of whoever works on the job from this tier.
func (j *job) seatOf(tier roster.Tier) string {
	if j.step == journal.StepReconcile {
		return roster.ReconcilerSeat
	}
	return cmp.Or(tier, roster.Tier(j.subtask.Tier)).Seat()
}
