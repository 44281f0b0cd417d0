package deliver

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

func (dv *Deliverer) notApplied(format string, args ...any) *engine.Halt {
	halt := engine.Halted(journal.Done, "not applied: %s; nothing was written", fmt.Sprintf(format, args...))
	if result := dv.result(); result != nil {
		halt.Reason += ", and the result stays on branch " + result.Branch
	}
	return halt
}

// Apply lays the result on the user's files as they are now. When that is not
// safe it writes nothing, and returns a *Halt that says how to go on.
func (dv *Deliverer) Apply(ctx context.Context, space *workspace.Workspace, result journal.Result, commit bool) error {
	unlock, err := dv.takeCheckout(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	err = dv.applyResult(ctx, space, result, "")
	if blocked, ok := errors.AsType[*git.BlockedError](err); ok {
		return dv.notApplied("%v", blocked).Hint("move those files aside, then: team apply %s", dv.run.Run)
	}
	if err != nil || !commit {
		return err
	}
	return dv.commit(ctx, result.Message)
}

// applyResult writes what the user's files lack of result, once the gates have passed on the very tree that this makes.
func (dv *Deliverer) applyResult(
	ctx context.Context, space *workspace.Workspace, result journal.Result, part string,
) error {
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
		now, combined, err := dv.combine(ctx, state, result)
		if err != nil {
			return err
		}
		proved := len(result.Gates) == 0 || part == "" && combined.Tree == result.Tree
		if proved || combined.Tree == gated.Tree {
			if err := dv.forgetRemoved(state); err != nil {
				return err
			}
			return dv.write(ctx, journal.Delivery{Before: now, After: combined, Of: result.Snapshot, Part: part})
		}
		if gatings == mostGatings {
			return dv.notApplied("your files kept changing while the gates ran on them").
				Hint("when they are still: team apply %s", dv.run.Run)
		}
		if err := dv.gateCombined(ctx, space, result, combined); err != nil {
			return err
		}
		gated = combined
	}
}

// combine returns the user's files as they are, and as they would be with all of result.
func (dv *Deliverer) combine(
	ctx context.Context, state *runstate.State, result journal.Result,
) (now, combined git.Snapshot, err error) {
	held, err := state.Held.Snapshot(ctx)
	if err != nil {
		return now, combined, err
	}
	now, err = dv.run.Repo.Snapshot(ctx, dv.run.Base.Commit, held.Commit, result.Commit)
	if err != nil {
		return now, combined, err
	}
	merge, err := dv.run.Repo.Replay(ctx, now.Commit, held.Commit, result.Commit)
	if err != nil || len(merge.Conflicts) == 0 {
		return now, merge.Snapshot, err
	}
	halt := dv.notApplied("your own edits conflict with it in %s", strings.Join(merge.Conflicts, ", ")).
		Hint("set those edits aside, then: team apply %s", dv.run.Run)
	if result.Branch != "" {
		halt = halt.Hint("or commit them and resolve it yourself: git cherry-pick %s", result.Branch)
	}
	return now, combined, halt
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

func (dv *Deliverer) gateCombined(ctx context.Context, space *workspace.Workspace, result journal.Result, combined git.Snapshot) error {
	if err := dv.run.Keep(ctx, "combined", combined); err != nil {
		return err
	}
	with := ""
	if combined.Tree != result.Tree {
		with = "together with your own edits "
		if err := dv.run.Say(journal.Noted, journal.Integration, "your files changed during the run: gating them together with the result"); err != nil {
			return err
		}
	}
	gates := workspace.Gates{Commands: result.Gates, Tolerated: result.Tolerated, Space: space, Place: workspace.Place{Files: combined}, Clean: true}
	gate, err := workspace.Gate(ctx, dv.run.Scope(journal.Integration).In("combined", engine.Look(dv.run, (*runstate.State).Seq)), gates)
	if err != nil || gate.Colour == journal.Green || gate.Colour == journal.RedBefore || gate.Colour == journal.CannotRun && result.Doubt != "" {
		return err
	}
	halt := dv.notApplied("%sthe gate is %s: %s", with, gate.Colour, workspace.Trouble(gate)).
		Hint("its output is in %s", dv.run.Path(gate.LastCheck().Log))
	if with == "" {
		return halt
	}
	return halt.Hint("mend or set aside those edits, then: team apply %s", dv.run.Run)
}
