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
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
)

// integrate merges the subtasks, gates the whole in a clean checkout, has the orchestrator review it, and makes it the result.
func (e *runner) integrate(ctx context.Context) error {
	// A leaf holds the work that it depends on, unless a ticket has changed that since.
	mended := slices.DeleteFunc(e.plan.Ordered(), func(s plan.Subtask) bool { return e.run.Job(journal.JobID(s.ID)).Ticket == nil })
	heads := engine.Distinct(e.heads(e.plan.Leaves()), e.heads(mended))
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
	var err error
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
	for round := 1; err == nil; round++ {
		if !sound {
			// A reconciler may touch any subtask's work, so their own tests must hold too.
			j.gates = engine.Distinct(j.gates, own)
			if err = e.reconcile(ctx, j); err != nil {
				break
			}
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
		return cmp.Or(e.settle(j.Job, journal.Outcome{Status: halt.Status, Reason: halt.Reason}), err)
	}
	return err
}

// openMerge opens a job on the merge of these commits, in their order. Conflicts stay in it as markers.
func (e *runner) openMerge(ctx context.Context, j *job, heads []string) error {
	return e.open(ctx, j, func() (git.Snapshot, git.Merge, error) {
		whole, err := e.merge(ctx, heads)
		work := whole
		if now := e.run.Job(j.Job); now.Retry.Mine {
			work.Snapshot = now.Head
		}
		return whole.Snapshot, work, err
	})
}

func (e *runner) merge(ctx context.Context, heads []string) (git.Merge, error) {
	whole := asWork(e.run.Base)
	for _, head := range heads {
		next, err := e.run.Repo.Merge(ctx, whole.Commit, head)
		if err != nil {
			return whole, err
		}
		whole.Snapshot, whole.Conflicts = next.Snapshot, engine.Distinct(whole.Conflicts, next.Conflicts)
		if len(next.Conflicts) > 0 {
			whole.Messages = strings.TrimSpace(whole.Messages + "\n" + next.Messages)
		}
	}
	return whole, nil
}

// gateMerge reports whether the merge needs no reconciler.
func (e *runner) gateMerge(ctx context.Context, j *job) (bool, error) {
	if len(j.conflicts.Conflicts) > 0 {
		return false, nil
	}
	gate, err := e.gate(ctx, j, j.Scope)
	// A red one that was left to a person is run again on resume, since they may have mended what is around it.
	for n := 1; err == nil && gate.Gate.Colour == journal.Red && e.fenced() && e.run.Stale(gate); n++ {
		if _, again := j.In("left", n).Finished("gate"); !again {
			if _, ticketed := j.Finished("ticket"); ticketed {
				break
			}
		}
		j.setback.Gate = nil
		gate, err = e.gate(ctx, j, j.In("left", n))
	}
	if err == nil {
		err = e.flagMerge(ctx, j, gate.Gate)
	}
	if err != nil {
		return false, err
	}
	return e.confirm(ctx, j, j.Scope, gate)
}

// reconcile has the reconciler mend the job until its change is gated and verified, within the tries that the job has left.
func (e *runner) reconcile(ctx context.Context, j *job) error {
	passed, err := e.attempts(ctx, j, journal.Turn{Kind: journal.First, Member: e.run.Job(j.Job).Retry.Member}, e.rules.MaxReworkCycles-j.tries)
	if err != nil || passed {
		return err
	}
	return e.failed(j, fmt.Sprintf("the work could not be reconciled in %d tries", j.tries)).
		Hint("your files are untouched; the merged work is in %s", e.run.JobRef(j.Job))
}

func (e *runner) review(ctx context.Context, j *job, scope engine.Scope) (bool, error) {
	authors := e.run.Job(j.Job).Authors()
	for _, s := range e.plan.Subtasks {
		authors = engine.Distinct(authors, e.run.Job(journal.JobID(s.ID)).Authors())
	}
	place := workspace.Place{Files: j.head, Base: j.base}
	event, err := e.calls.Judge(ctx, scope, "verdict", call.Call{
		Step: journal.StepReview, Mode: backend.Consult, Space: j.space, Place: place, Unheard: journal.Unverified,
		Seat:  e.orchestrator(authors),
		Brief: func(string, bool) (workspace.Brief, error) { return e.reviewBrief(ctx, j) },
	}, func(reply journal.Call) (journal.Event, error) { return e.readVerdict(j, reply, "pass", "fail") })
	return err == nil && event.Verdict.Word == "pass", err
}

// produce makes the job's head the run's result, with every reason there is to doubt it.
func (e *runner) produce(ctx context.Context, j *job, doubt string) error {
	doubts := []string{doubt, j.doubt, e.run.Doubt}
	for _, s := range e.withProofs().Subtasks {
		if now := e.run.Job(journal.JobID(s.ID)); now.Status == journal.Unverified {
			doubts = append(doubts, now.Reason)
		}
	}
	gate := e.run.Job(j.Job).LastGate()
	return e.delivery.Produce(ctx, j.head, journal.Result{
		Message: e.delivery.CommitMessage(e.plan.Summary),
		Gates:   gate.Ran(), Tolerated: gate.Commands(journal.RedBefore), Doubt: strings.Join(engine.Distinct(doubts), "; "),
	})
}
