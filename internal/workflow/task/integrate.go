package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
)

// integrate merges the subtasks, gates the whole in a clean checkout, has the orchestrator review it, and makes it the result.
func (e *runner) integrate(ctx context.Context) error {
	heads, err := e.currentWork(ctx)
	if err == nil {
		err = e.savePartial(ctx, journal.Integration, e.space)
	}
	if err != nil {
		return err
	}
	now := e.run.Job(journal.Integration)
	own := e.subtaskGates(e.plan.Subtasks...)
	j := &job{
		Scope: e.run.Scope(journal.Integration).On(heads...).In("round", now.Round), step: journal.StepReconcile, space: e.space, parts: e.plan.Ordered(), clean: true,
		gates: engine.Distinct(workspace.Texts(e.trees.Project.Commands().Gates.Integration), []string{e.plan.IntegrationTest}, own),
	}
	j.tolerated = e.allRed()
	j.gates, own = engine.Distinct(j.gates, j.tolerated, e.acceptances(false)), engine.Distinct(own, e.acceptances(true))
	if err := e.openMerge(ctx, j, heads); err != nil {
		return err
	}
	var sound bool
	if now.Retry.Mine {
		j.gates = engine.Distinct(j.gates, own)
		sound, err = true, e.verifyMine(ctx, j)
	} else {
		sound, err = e.gateMerge(ctx, j)
	}
	if err == nil && !sound && j.setback.Gate != nil && e.fenced() {
		var ticket *journal.Ticket
		if ticket, err = e.raise(ctx, j, ""); err == nil && ticket.Subtask != "" {
			return engine.ErrSteered
		}
	}
	j.gates = engine.Distinct(j.gates, own)
	for round := 1; err == nil; round++ {
		if !sound {
			if err = e.reconcile(ctx, j, e.rules.MaxReworkCycles); err != nil {
				break
			}
		}
		if sound, err = e.lastCheck(ctx, j, j.In("check", round)); !sound {
			continue
		}
		if e.quick() {
			return e.produce(ctx, j, "")
		}
		if sound, err = e.review(ctx, j, j.In("review", round)); sound {
			return e.produce(ctx, j, "")
		}
		if halt, ok := errors.AsType[*engine.Halt](err); ok && halt.Status == journal.Unverified {
			return e.produce(ctx, j, "there was no final review: "+halt.Reason)
		}
	}
	if halt, ok := errors.AsType[*engine.Halt](err); ok && halt.Status == journal.Failed {
		halt.Hints = append(halt.Hints, e.waysOn(j.Job)...)
		// A person who mends it by hand must find the merge in the worktree, also where nothing has run on it.
		return cmp.Or(j.space.Enter(ctx, j.place()), e.settle(j.Job, journal.Outcome{Status: halt.Status, Reason: halt.Reason}), err)
	}
	return err
}

// lastCheck reports whether the merge may be delivered as far as gates can tell. Nothing is delivered without it.
func (e *runner) lastCheck(ctx context.Context, j *job, scope engine.Scope) (bool, error) {
	gates := e.gatesOf(j)
	gates.Again = j.whileInDoubt()
	gate, err := workspace.LastCheck(ctx, scope, gates, j.gate)
	if err != nil {
		return false, err
	}
	j.gated(gate)
	return gate.Colour != journal.Red, nil
}

// gateMerge reports whether the merge needs no reconciler.
func (e *runner) gateMerge(ctx context.Context, j *job) (bool, error) {
	if j.needsReconciler() {
		return false, nil
	}
	again := j.whileInDoubt()
	if _, ticketed := j.Finished("ticket"); e.fenced() {
		// A red one that was left to a person is run again too, since they may have mended what is around it.
		again.Tries, again.If = "left", func(event journal.Event) bool {
			return j.provesNothing(event.Gate) || event.Gate.Colour == journal.Red && !ticketed
		}
	}
	gate, err := e.gate(ctx, j, j.Scope, again)
	if err == nil {
		err = e.flagMerge(ctx, j, gate)
	}
	return err == nil && gate.Colour != journal.Red, err
}

// reconcile has the reconciler mend the job until its change is gated and verified, within the tries that the job has left.
func (e *runner) reconcile(ctx context.Context, j *job, limit int) error {
	passed, err := e.attempts(ctx, j, journal.Turn{Kind: journal.First, Member: e.run.Job(j.Job).Retry.Member}, limit-j.tries)
	if err != nil || passed {
		return err
	}
	reason := fmt.Sprintf("the work could not be reconciled in %d tries", j.tries)
	if j.tries == 0 {
		reason = "the work needs reconciling, and rules.max_rework_cycles allows no try"
	}
	return e.failed(j, reason).
		Hint("your files are untouched; the merged work is in %s", e.run.JobRef(j.Job))
}

func (e *runner) review(ctx context.Context, j *job, scope engine.Scope) (bool, error) {
	authors := e.run.Job(j.Job).Authors()
	for _, s := range e.plan.Subtasks {
		authors = engine.Distinct(authors, e.run.Job(journal.JobID(s.ID)).Authors())
	}
	place := workspace.Place{Files: j.head, Base: j.base}
	judged, err := e.calls.Judge(ctx, scope, "verdict", call.Call{
		Step: journal.StepReview, Mode: backend.Consult, Space: j.space, Place: place, Unheard: journal.Unverified,
		Seat:  e.orchestrator(authors),
		Brief: func(string, bool) (workspace.Brief, error) { return e.reviewBrief(ctx, j) },
	}, func(reply journal.Call) (journal.Event, error) { return e.readVerdict(j, reply, "pass", "fail") })
	return err == nil && judged.Verdict.Word == "pass", err
}

// produce makes the job's head the run's result, with every reason there is to doubt it.
func (e *runner) produce(ctx context.Context, j *job, doubt string) error {
	doubts := []string{doubt, j.doubt(), e.run.Doubt}
	for _, s := range e.withProofs().Subtasks {
		if now := e.run.Job(journal.JobID(s.ID)); now.Status == journal.Unverified {
			doubts = append(doubts, now.Reason)
		}
	}
	return e.delivery.Produce(ctx, j.head, journal.Result{
		Message: e.delivery.CommitMessage(e.plan.Summary),
		Gates:   j.gate.Ran(), Tolerated: j.gate.Commands(journal.RedBefore), Doubt: strings.Join(engine.Distinct(doubts), "; "),
	})
}
