package task

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/deliver"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
)

// integrator makes one result of the subtasks.
type integrator struct {
	run      *engine.Run
	trees    *workspace.Pool
	delivery *deliver.Deliverer
	rules    roster.Rules
	shape    shape
	space    *workspace.Workspace
	agreed   *agreement
	gates    *gatekeeper
	opener   *opener
	verifier *verifier
	reworker *reworker
	tickets  *ticketer
}

// integrate merges the subtasks, gates the whole in a clean checkout, has the orchestrator review it, and makes it the result.
func (in *integrator) integrate(ctx context.Context) error {
	heads, err := in.opener.currentWork(ctx)
	if err == nil {
		err = in.opener.savePartial(ctx, journal.Integration, in.space)
	}
	if err != nil {
		return err
	}
	now := in.run.Job(journal.Integration)
	own := in.gates.subtaskGates(in.agreed.plan.Subtasks...)
	j := &job{
		Scope: in.run.Scope(journal.Integration).On(heads...).In("round", now.Round), step: journal.StepReconcile, space: in.space, parts: in.agreed.plan.Ordered(), clean: true,
		gates: engine.Distinct(workspace.Texts(in.trees.Project.Commands().Gates.Integration), []string{in.agreed.plan.IntegrationTest}, own),
	}
	j.tolerated = in.gates.allRed()
	j.gates, own = engine.Distinct(j.gates, j.tolerated, in.agreed.acceptances(false)), engine.Distinct(own, in.agreed.acceptances(true))
	if err := in.opener.openMerge(ctx, j, heads); err != nil {
		return err
	}
	var sound bool
	if now.Retry.Mine {
		j.gates = engine.Distinct(j.gates, own)
		sound, err = true, in.verifier.verifyMine(ctx, j)
	} else {
		sound, err = in.gates.gateMerge(ctx, j)
	}
	if err == nil && !sound && j.setback.Gate != nil && in.agreed.fenced() {
		var ticket *journal.Ticket
		if ticket, err = in.tickets.raise(ctx, j, ""); err == nil && ticket.Subtask != "" {
			return engine.ErrSteered
		}
	}
	j.gates = engine.Distinct(j.gates, own)
	for round := 1; err == nil; round++ {
		if !sound {
			if err = in.reworker.reconcile(ctx, j, in.rules.MaxReworkCycles); err != nil {
				break
			}
		}
		if sound, err = in.gates.lastCheck(ctx, j, j.In("check", round)); !sound {
			continue
		}
		if !in.shape.reviews {
			return in.produce(ctx, j, "")
		}
		if sound, err = in.verifier.review(ctx, j, j.In("review", round)); sound {
			return in.produce(ctx, j, "")
		}
		if halt, ok := errors.AsType[*engine.Halt](err); ok && halt.Status == journal.Unverified {
			return in.produce(ctx, j, "there was no final review: "+halt.Reason)
		}
	}
	if halt, ok := errors.AsType[*engine.Halt](err); ok && halt.Status == journal.Failed {
		halt.Hints = append(halt.Hints, waysOn(in.run, j.Job)...)
		// A person who mends it by hand must find the merge in the worktree, also where nothing has run on it.
		return cmp.Or(j.space.Enter(ctx, j.place()), settle(in.run, j.Job, journal.Outcome{Status: halt.Status, Reason: halt.Reason}), err)
	}
	return err
}

// produce makes the job's head the run's result, with every reason there is to doubt it.
func (in *integrator) produce(ctx context.Context, j *job, doubt string) error {
	doubts := []string{doubt, j.doubt(), in.run.Doubt}
	for _, s := range in.agreed.withProofs().Subtasks {
		if now := in.run.Job(journal.JobID(s.ID)); now.Status == journal.Unverified {
			doubts = append(doubts, now.Reason)
		}
	}
	return in.delivery.Produce(ctx, j.head, journal.Result{
		Message: in.delivery.CommitMessage(in.agreed.plan.Summary),
		Gates:   j.gate.Ran(), Tolerated: j.gate.Commands(journal.RedBefore), Doubt: strings.Join(engine.Distinct(doubts), "; "),
	})
}
