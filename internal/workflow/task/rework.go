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

// higherTries is how many attempts the next tier's executor gets, and after it the member who takes the work over.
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

// errStands says that the executor changed nothing in answer to a ticket, so the subtask keeps its earlier outcome.
var errStands = errors.New("the work stands")

// judge reports whether the job's work passes. If a failure is blamed on a subtask that the job depends on, a
// ticket reopens that subtask, and the error is a sentBack.
func (rw *reworker) judge(ctx context.Context, j *job, try engine.Scope) (bool, error) {
	passed, err := rw.verifier.verify(ctx, j, try)
	if passed || err != nil || j.hadStrictRound {
		return passed, err
	}
	return false, rw.tickets.raiseUpstream(ctx, j, try)
}

// rework tries until the subtask passes: first with its own executor, then with the next tier's, and finally by
// asking the orchestrator what to do.
func (rw *reworker) rework(ctx context.Context, j *job, first journal.Turn) (journal.Outcome, error) {
	passed, err := rw.attempts(ctx, j, first, 1+rw.rules.MaxReworkCycles)
	if err != nil || passed {
		return j.outcome(journal.Verified, ""), err
	}
	higher, err := rw.choose(ctx, j, journal.Escalation, func(staff roster.Staff, now runstate.Job) (roster.Pick, error) {
		return staff.Escalation(now.Tier, now.Authors())
	})
	if err == nil && higher != nil && j.disputes && j.setback.Gate == nil {
		// The executor calls a finding wrong. If it is, the next tier's attempts would be wasted, so the
		// orchestrator rules on it first.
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
		if j.tries > 1 && j.slot != nil && !awaitsHost(rw.log, j.Job) {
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
			// The files have not changed, so the verdict would be the same. This executor gets no more attempts.
			_, err := try.Record("idle", journal.Event{Type: journal.Noted, Text: "the " + string(turn.Kind) + " changed nothing"})
			return false, err
		}
		// An earlier release gated a fix that changed nothing. If the journal has such a gate, the resume follows
		// it.
		_, gated := try.Finished("gate")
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

// choose is the step that picks who works on the job next. It returns nil if nobody can, such as when every choice
// would leave no independent member to verify the work.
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

// failed returns the Halt that fails the job. It gives this reason, and then what is wrong with the job's work.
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

// whatIsWrong says in one line why the job's work has not passed.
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
		// A long finding is not shortened, since a part of it might mislead. The report has its full text.
		return open[i].ID + " is open"
	default:
		return "no file was changed"
	}
}

// reconcile has the reconciler fix a merge until it passes its gate and its verifier, or the job has had limit
// attempts in all. After team retry it gets one attempt even if the limit is 0.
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

// work has an executor make one attempt at the job, and snapshots the files. It reports whether the work changed.
func (rw *reworker) work(ctx context.Context, j *job, try engine.Scope, turn journal.Turn) (changed bool, err error) {
	kind, place := j.workKind(), j.place()
	place.Built = kind.inFiles
	// The commands of the sub-projects that the job touches are detected first, so that its worktree gets their
	// setup.
	if kind.inFiles {
		if err := rw.checks.FindFor(ctx, j.subject()); err != nil {
			return false, err
		}
	}
	seat := j.seatOf(cmp.Or(turn.Tier, rw.log.Job(j.Job).Tier))
	reply, err := rw.calls.Call(ctx, try, "work", call.Call{
		Step: j.step, Mode: kind.mode, Space: j.space, Place: place,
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
	if !kind.inFiles {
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
	// Work whose changes to another squad's files were undone has not been judged yet. It therefore counts as
	// changed, even if this attempt added nothing.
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
	staff = rw.agreed.withPreferredMembers(staff, j)
	apart := staff
	if apart.Judges = findingAuthors(rw.log, j.Job); len(apart.Judges) > 0 {
		if pick, err := apart.Executor(turn.Tier, now.Authors()); err == nil {
			return pick, nil
		}
	}
	return staff.Executor(turn.Tier, now.Authors())
}

// seatOf returns the seat of the member who works on the job: the reconciler for a merge, or else this tier's
// executor.
func (j *job) seatOf(tier roster.Tier) string {
	if j.step == journal.StepReconcile {
		return roster.ReconcilerSeat
	}
	return cmp.Or(tier, roster.Tier(j.subtask.Tier)).Seat()
}
