package deliver

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

// application describes one request to write work to the user's files, or to commit it.
type application struct {
	result journal.Result
	work   check.Extent
	// part names the subtasks, if only some of them are applied. Otherwise it is "".
	part string
	to   journal.Destination
	// unverified lists the earlier runs whose work is committed with the result, and is not verified.
	unverified []*runstate.State

	// message is the commit message that the user gave, or "".
	message    string
	reconciled *Reconciled
}

// again returns the action with which the user can try this application again.
func (dv *Deliverer) again(a application) fail.Action {
	if a.part != "" {
		return fail.Partial.On(dv.start.Run)
	}
	if a.reconciled != nil {
		return fail.Reconcile.On(dv.start.Run)
	}
	return fail.Apply.On(dv.start.Run)
}

func (dv *Deliverer) notApplied(format string, args ...any) *engine.Halt {
	halt := engine.Halted(journal.Done, "not applied: %s; nothing was written", fmt.Sprintf(format, args...))
	if result := dv.result(); result != nil {
		halt.Reason += ", and the result stays " + result.Where()
	}
	return halt
}

// applyWhole merges the run's result into the user's current files. If that is not safe it writes nothing, and
// returns a *Halt that says how to go on.
func (dv *Deliverer) applyWhole(ctx context.Context, a application, commit bool) error {
	unlock, err := dv.takeCheckout(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	err = dv.apply(ctx, a)
	if err != nil || !commit {
		return err
	}
	for tries := 1; ; tries++ {
		err = dv.commit(ctx, a)
		if !errors.Is(err, git.ErrHeadMoved) {
			return err
		}
		if tries == mostChecks {
			return onlyApplied("%v", err)
		}
	}
}

// A check takes time, in which the user's files or their branch may change again.
const (
	mostChecks   = 3
	keptChanging = "your files kept changing while the gates ran on them"
)

// apply writes the part of the work that the user's files lack. It does so only once the exact files that would
// result have passed their check.
func (dv *Deliverer) apply(ctx context.Context, a application) error {
	var v verdict
	for checks := 0; ; checks++ {
		state, err := dv.readCheckout(ctx)
		if err != nil {
			return err
		}
		if state.IsApplied() {
			return dv.note("the result is applied already")
		}
		if moved, err := dv.moved(ctx, a); err != nil || moved != "" {
			return cmp.Or[error](err, dv.notApplied("%s", moved).Offer(dv.again(a), "on the branch where you want it"))
		}
		a.work = a.work.Reconciled(a.reconciled != nil || state.IsReconciled())
		d, err := dv.combine(ctx, state, a)
		if err != nil {
			return err
		}
		if v.pass.Allows(d.After) != nil {
			if checks == mostChecks {
				return dv.notApplied(keptChanging).Offer(dv.again(a), "when they are still")
			}
			v, err = dv.checkFiles(ctx, a, d)
			if err != nil {
				return err
			}
			if v.waited {
				continue
			}
		}
		return dv.writeChecked(ctx, a, state, v, d)
	}
}

// moved returns a message if the user has switched away from the branch or commit that the work is meant for, or
// else "".
func (dv *Deliverer) moved(ctx context.Context, a application) (string, error) {
	head, err := dv.repo.Head(ctx)
	if err != nil || a.to.IsAt(head) {
		return "", err
	}
	return fmt.Sprintf("you switched from %s to %s during the run", a.to, journal.DestinationAt(head)), nil
}

// checkFiles checks the user's files as they would be after the write. It returns a *Halt if they do not pass.
func (dv *Deliverer) checkFiles(ctx context.Context, a application, d journal.Delivery) (verdict, error) {
	c, edited := candidate{files: d.After, onto: d.Before}, d.After.Tree != a.result.Tree
	if edited {
		c.news = "your files changed during the run: gating them together with the result"
	}
	v, err := dv.check(ctx, a, c)
	if err == nil && !v.passed {
		err = dv.refusal(a, v, edited)
	}
	return v, err
}

func (dv *Deliverer) writeChecked(
	ctx context.Context, a application, state *runstate.State, v verdict, d journal.Delivery,
) error {
	if a.part != "" { // a result records its own
		d.Doubt, d.LeftOut = v.Trouble(), v.LeftOut()
	}
	err := dv.forgetRemoved(state)
	if err == nil {
		err = dv.writeWork(ctx, v.pass, d)
	}
	if blocked, ok := errors.AsType[*git.BlockedError](err); ok {
		return dv.notApplied("%v", blocked).Offer(dv.again(a), "move those files aside, then")
	}
	if err == nil && d.Doubt != "" {
		err = dv.log.Say(journal.Warned, "", "what was applied is unverified: %s", d.Doubt)
	}
	return err
}

// combine merges the work with the user's current files, and returns the write that would give them the outcome. It
// returns a *Halt if the two conflict.
func (dv *Deliverer) combine(ctx context.Context, state *runstate.State, a application) (journal.Delivery, error) {
	now, merge, err := dv.layOnFiles(ctx, state, a.result.Snapshot)
	if both := a.reconciled; err == nil && both != nil {
		merge, err = dv.repo.Replay(ctx, now.Commit, both.Files.Commit, both.Merged.Commit)
	}
	if err != nil || len(merge.Conflicts) == 0 {
		return journal.Delivery{Before: now, After: merge.Snapshot, Of: a.result.Snapshot, Part: a.part}, err
	}
	return journal.Delivery{}, dv.conflict(ctx, a, merge.Conflicts)
}

// layOnFiles merges the work into the user's current files, and writes nothing. It returns those files and the merge.
// Work that was applied earlier is not merged in again.
func (dv *Deliverer) layOnFiles(
	ctx context.Context, state *runstate.State, work git.Snapshot,
) (now git.Snapshot, merge git.Merge, err error) {
	held, err := state.Held.Snapshot(ctx)
	if err == nil {
		now, err = dv.repo.Snapshot(ctx, dv.start.Base.Commit, held.Commit, work.Commit)
	}
	if err == nil {
		merge, err = dv.repo.Replay(ctx, now.Commit, held.Commit, work.Commit)
	}
	return now, merge, err
}

// forgetRemoved handles a user who has removed all that the run applied earlier. It records that the run is neither
// applied nor committed any more.
func (dv *Deliverer) forgetRemoved(state *runstate.State) error {
	if len(state.Applied) == 0 || !state.NothingApplied() {
		return nil
	}
	const text = "what was applied earlier is no longer in your files"
	_, err := dv.log.Append(journal.Event{Type: journal.Delivered, Delivery: &journal.Delivery{}, Text: text})
	return err
}
