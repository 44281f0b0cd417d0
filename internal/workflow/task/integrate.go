package task

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/engine/deliver"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
)

// integrator merges the subtasks' work into the run's result.
type integrator struct {
	log      *engine.Journal
	delivery *deliver.Deliverer
	rules    roster.Rules
	shape    shape
	space    *workspace.Workspace
	agreed   *agreement
	checks   *check.Checker
	gates    *gatekeeper
	preparer *preparer
	opener   *opener
	verifier *verifier
	reworker *reworker
	tickets  *ticketer
}

// integrate merges the subtasks, gates the merge in a clean checkout, has the orchestrator review it, and records
// it as the run's result.
func (in *integrator) integrate(ctx context.Context) error {
	j, err := in.open(ctx)
	if err != nil {
		return err
	}
	sound, err := in.firstLook(ctx, j)
	in.preparer.afterMergeGate()
	if err == nil {
		err = in.mendUntilPassed(ctx, j, sound)
	}
	halt, halted := errors.AsType[*engine.Halt](err)
	if !halted || halt.Status != journal.Failed {
		return err
	}
	halt = halt.With(waysOn(in.log, j.Job)...)
	// The user may fix a failed merge by hand in its worktree. Gates run elsewhere, so if no member has been called
	// yet, the merged files still have to be put there.
	if in.log.Job(j.Job).Status != journal.Failed {
		if err := j.space.Enter(ctx, j.place()); err != nil {
			return err
		}
	}
	return cmp.Or(settle(in.log, j.Job, journal.Outcome{Status: halt.Status, Reason: halt.Reason}), err)
}

func (in *integrator) open(ctx context.Context) (*job, error) {
	heads, err := in.opener.currentWork(ctx)
	if err == nil {
		err = in.opener.savePartial(ctx, journal.Integration, in.space)
	}
	if err != nil {
		return nil, err
	}
	j := &job{
		Scope: in.log.Scope(journal.Integration).On(heads...).In("round", in.log.Job(journal.Integration).Round),
		step:  journal.StepReconcile, space: in.space, parts: in.agreed.plan.Ordered(), work: check.Whole(), isFinal: true,
	}
	return j, in.opener.openMerge(ctx, j, heads)
}

// firstLook gates a new merge, and reports whether it can go on without the reconciler. If the gate is red by one
// squad's fault, a ticket sends the failure back to that squad.
func (in *integrator) firstLook(ctx context.Context, j *job) (sound bool, err error) {
	if in.log.Job(j.Job).Retry.Mine {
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

// mendUntilPassed takes the merge through the last check and the final review, and records it as the result. Each
// time that the merge fails one of them, the reconciler gets it, until its tries run out.
func (in *integrator) mendUntilPassed(ctx context.Context, j *job, sound bool) (err error) {
	for round := 1; ; round++ {
		if !sound {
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
			sound, err = in.fixMinors(ctx, j, j.In("standing", round))
			if err != nil {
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

// check reports whether the merge passes the checks that need no model: every gate, and the script of every finding
// that was reproduced earlier.
func (in *integrator) check(ctx context.Context, j *job, scope engine.Scope) (bool, error) {
	green, err := in.gates.gateInForce(ctx, j, scope)
	if err != nil || !green {
		return false, err
	}
	// The reconciler's earlier objections cannot be about failures that this check is yet to find.
	j.disputed = nil
	return in.verifier.recheck(ctx, j, scope)
}

// fixMinors gives the merge the extra rework that --strict asks for, to fix the final review's minor findings. It
// reports whether the merge may then be delivered. The findings' scripts are run again even if that rework is
// discarded, because its verifier may have found a defect that the earlier work has too.
func (in *integrator) fixMinors(ctx context.Context, j *job, standing engine.Scope) (bool, error) {
	err := in.reworker.fixMinors(ctx, j, func(scope engine.Scope) (bool, error) { return in.check(ctx, j, scope) })
	if err != nil || !j.hadStrictRound {
		return err == nil, err
	}
	return in.verifier.recheck(ctx, j, standing)
}

// produce records the job's work as the run's result, with every reason why that result is unverified. The argument
// doubt is one more such reason, or "".
func (in *integrator) produce(ctx context.Context, j *job, doubt string) error {
	doubts := []string{doubt}
	for _, s := range in.agreed.withProofs().Subtasks {
		if now := in.log.Job(journal.JobID(s.ID)); now.Status == journal.Unverified {
			doubts = append(doubts, now.Reason)
		}
	}
	proposed := in.log.Job(j.Job).Message
	if !in.shape.reviews {
		proposed = in.log.Job(quickSubtask).Message
	}
	checked, err := in.checks.Check(ctx, j.subject())
	if err == nil {
		err = in.checks.TryTolerated(ctx, j.subject())
	}
	if err != nil {
		return err
	}
	message := in.delivery.CommitMessage(proposed, in.agreed.plan.Summary)
	return in.delivery.Produce(ctx, checked, j.head, deliver.Draft{Message: message, Doubts: doubts})
}
