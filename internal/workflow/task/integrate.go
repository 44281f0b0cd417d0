package task

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/deliver"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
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
	j, err := in.open(ctx)
	if err != nil {
		return err
	}
	sound, err := in.firstLook(ctx, j)
	if err == nil {
		err = in.mendUntilPassed(ctx, j, sound)
	}
	halt, halted := errors.AsType[*engine.Halt](err)
	if !halted || halt.Status != journal.Failed {
		return err
	}
	halt.Hints = append(halt.Hints, waysOn(in.run, j.Job)...)
	// Whoever mends it by hand must find the merge in the worktree, also where nothing has run on it.
	if in.run.Job(j.Job).Status != journal.Failed {
		if err := j.space.Enter(ctx, j.place()); err != nil {
			return err
		}
	}
	return cmp.Or(settle(in.run, j.Job, journal.Outcome{Status: halt.Status, Reason: halt.Reason}), err)
}

func (in *integrator) open(ctx context.Context) (*job, error) {
	heads, err := in.opener.currentWork(ctx)
	if err == nil {
		err = in.opener.savePartial(ctx, journal.Integration, in.space)
	}
	if err != nil {
		return nil, err
	}
	j := in.gates.mergeJob(in.run.Scope(journal.Integration).On(heads...).In("round", in.run.Job(journal.Integration).Round))
	return j, in.opener.openMerge(ctx, j, heads)
}

// mergeJob is the job that merges all the subtasks, with every gate that the result must pass.
func (g *gatekeeper) mergeJob(scope engine.Scope) *job {
	p := g.agreed.plan
	j := &job{Scope: scope, step: journal.StepReconcile, space: g.space, parts: p.Ordered(), clean: true, tolerated: g.allRed()}
	j.gates = engine.Distinct(
		workspace.Texts(g.trees.Project.Commands().Gates.Integration), []string{p.IntegrationTest},
		g.subtaskGates(p.Subtasks...), j.tolerated, g.agreed.acceptances(false), []string{g.agreed.loneAcceptance()},
	)
	return j
}

// firstLook reports whether the merge needs no reconciler. A red gate that is one squad's fault goes back to that squad.
func (in *integrator) firstLook(ctx context.Context, j *job) (sound bool, err error) {
	if in.run.Job(j.Job).Retry.Mine {
		in.addAcceptances(j)
		return true, in.verifier.verifyMine(ctx, j)
	}
	sound, err = in.gates.gateMerge(ctx, j)
	if err != nil || sound || j.setback.Gate == nil {
		return sound, err
	}
	c := complaint{suspects: slices.DeleteFunc(in.agreed.plan.Ordered(), func(s plan.Subtask) bool { return !changesFiles(s) })}
	switch {
	case j.setback.Gate.LastCheck().Command == in.agreed.loneAcceptance():
		c.owner = in.agreed.squads[0].ID
	case !in.agreed.fenced():
		return false, nil
	}
	err = in.tickets.raise(ctx, j, j.Scope, c)
	if _, reopened := errors.AsType[sentBack](err); reopened {
		return false, engine.ErrSteered
	}
	return false, err
}

// mendUntilPassed takes the merge through the last check and the final review, and to the reconciler whenever it fails one.
func (in *integrator) mendUntilPassed(ctx context.Context, j *job, sound bool) (err error) {
	for round := 1; ; round++ {
		if !sound {
			in.addAcceptances(j)
			if err := in.reworker.reconcile(ctx, j, in.rules.MaxReworkCycles); err != nil {
				return err
			}
		}
		if sound, err = in.check(ctx, j, j.In("check", round)); err != nil {
			return err
		}
		if sound && in.shape.reviews {
			sound, err = in.verifier.review(ctx, j, j.In("review", round))
		}
		if sound {
			if err := in.polish(ctx, j); err != nil {
				return err
			}
		}
		halt, halted := errors.AsType[*engine.Halt](err)
		switch {
		case halted && halt.Status == journal.Unverified:
			return in.produce(ctx, j, "there was no final review: "+halt.Reason)
		case err != nil:
			return err
		case sound:
			return in.produce(ctx, j, "")
		}
	}
}

// check reports whether the merge passes all that code can tell: every gate, and every script that was proved.
func (in *integrator) check(ctx context.Context, j *job, scope engine.Scope) (bool, error) {
	green, err := in.gates.lastCheck(ctx, j, scope)
	if err != nil || !green {
		return false, err
	}
	j.disputed = nil // the reconciler has not seen what this finds
	return in.verifier.recheck(ctx, j, scope)
}

// polish is the strict round for the final review's minor findings.
func (in *integrator) polish(ctx context.Context, j *job) error {
	return in.reworker.polish(ctx, j, func(scope engine.Scope) (bool, error) {
		in.addAcceptances(j)
		return in.check(ctx, j, scope)
	})
}

// addAcceptances is for a merge that somebody edits. They may touch any squad's half, so its proof no longer holds.
func (in *integrator) addAcceptances(j *job) {
	j.gates = engine.Distinct(j.gates, in.agreed.acceptances(true))
}

// produce makes the job's head the run's result, with every reason there is to doubt it.
func (in *integrator) produce(ctx context.Context, j *job, doubt string) error {
	doubts := []string{doubt, j.doubt(), in.run.Doubt}
	for _, s := range in.agreed.withProofs().Subtasks {
		if now := in.run.Job(journal.JobID(s.ID)); now.Status == journal.Unverified {
			doubts = append(doubts, now.Reason)
		}
	}
	proposed := in.run.Job(j.Job).Message
	if !in.shape.reviews {
		proposed = in.run.Job(quickSubtask).Message
	}
	return in.delivery.Produce(ctx, j.head, journal.Result{
		Message: in.delivery.CommitMessage(proposed, in.agreed.plan.Summary),
		Gates:   j.gate.Ran(), Tolerated: j.gate.Commands(journal.RedBefore), Doubt: strings.Join(engine.Distinct(doubts), "; "),
	})
}
