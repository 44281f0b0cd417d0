package deliver

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

// application is work on its way into the user's files.
type application struct {
	result journal.Result
	part   string               // the subtasks that it is of, when not all
	added  []string             // gates in force that the result does not list
	space  *workspace.Workspace // where the gates run

	message    string // the user's, for a commit
	reconciled *Reconciled
}

// command is how the user tries the application again.
func (dv *Deliverer) command(a application) string {
	if a.part != "" {
		return "team apply --partial " + dv.run.Run
	}
	return "team apply " + dv.run.Run
}

func (dv *Deliverer) notApplied(format string, args ...any) *engine.Halt {
	halt := engine.Halted(journal.Done, "not applied: %s; nothing was written", fmt.Sprintf(format, args...))
	if result := dv.result(); result != nil {
		halt.Reason += ", and the result stays on branch " + result.Branch
	}
	return halt
}

// applyWhole lays the run's result on the user's files as they are now. When that
// is not safe it writes nothing, and returns a *Halt that says how to go on.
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
	return dv.commit(ctx, cmp.Or(a.message, a.result.Message))
}

// apply writes what the user's files lack of the work, once the gates have passed on the very tree that this makes.
func (dv *Deliverer) apply(ctx context.Context, a application) error {
	const mostGatings = 3 // gates take time, in which the files may change again
	var gated git.Snapshot
	for gatings := 0; ; gatings++ {
		state, err := dv.readCheckout(ctx)
		if err != nil {
			return err
		}
		if state.IsApplied() {
			return dv.note("the result is applied already")
		}
		d, err := dv.combine(ctx, state, a)
		if err != nil {
			return err
		}
		if d.After.Tree == gated.Tree || dv.allGreen(a, d.After) {
			err := dv.forgetRemoved(state)
			if err == nil {
				err = dv.write(ctx, d)
			}
			if blocked, ok := errors.AsType[*git.BlockedError](err); ok {
				return dv.notApplied("%v", blocked).Hint("move those files aside, then: %s", dv.command(a))
			}
			return err
		}
		if gatings == mostGatings {
			return dv.notApplied("your files kept changing while the gates ran on them").
				Hint("when they are still: %s", dv.command(a))
		}
		if err := dv.gate(ctx, a, d.After); err != nil {
			return err
		}
		gated = d.After
	}
}

// combine returns the write that would bring the user's files all of the work.
func (dv *Deliverer) combine(ctx context.Context, state *runstate.State, a application) (journal.Delivery, error) {
	now, merge, err := dv.layOnFiles(ctx, state, a.result.Snapshot)
	if both := a.reconciled; err == nil && both != nil {
		merge, err = dv.run.Repo.Replay(ctx, now.Commit, both.Files.Commit, both.Merged.Commit)
	}
	if err != nil || len(merge.Conflicts) == 0 {
		return journal.Delivery{Before: now, After: merge.Snapshot, Of: a.result.Snapshot, Part: a.part}, err
	}
	return journal.Delivery{}, dv.conflict(ctx, a, merge.Conflicts)
}

// layOnFiles returns the user's files as they are, and those with what they lack of the work.
func (dv *Deliverer) layOnFiles(
	ctx context.Context, state *runstate.State, work git.Snapshot,
) (now git.Snapshot, merge git.Merge, err error) {
	held, err := state.Held.Snapshot(ctx)
	if err == nil {
		now, err = dv.run.Repo.Snapshot(ctx, dv.run.Base.Commit, held.Commit, work.Commit)
	}
	if err == nil {
		merge, err = dv.run.Repo.Replay(ctx, now.Commit, held.Commit, work.Commit)
	}
	return now, merge, err
}

// forgetRemoved records that earlier deliveries have left the user's files altogether, and so has their commit.
func (dv *Deliverer) forgetRemoved(state *runstate.State) error {
	if len(state.Applied) == 0 || !state.NothingApplied() {
		return nil
	}
	const text = "what was applied earlier is no longer in your files"
	_, err := dv.run.Append(journal.Event{Type: journal.Delivered, Delivery: &journal.Delivery{}, Text: text})
	return err
}
