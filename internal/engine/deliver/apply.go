package deliver

import (
	"cmp"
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
	if !engine.Look(dv.run, (*runstate.State).IsApplied) {
		err = dv.applyResult(ctx, space, result, "")
	}
	if blocked, ok := errors.AsType[*git.BlockedError](err); ok {
		return dv.notApplied("%v", blocked).Hint("move those files aside, then: team apply %s", dv.run.Run)
	}
	if err != nil || !commit {
		return err
	}
	return dv.commit(ctx, result.Message)
}

const partWorktree = "_part"

// ApplyPart gates some of a run's work, the subtasks in part, and lays it on the user's files.
func (dv *Deliverer) ApplyPart(ctx context.Context, work journal.Result, part string) error {
	if err := dv.noticeRemoval(ctx); err != nil {
		return err
	}
	unlock, err := dv.takeCheckout(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err = dv.run.Keep(ctx, "parts/"+work.Tree[:12], work.Snapshot); err == nil {
		// Not the run's own worktree, which may hold the work of a reconciler that was cut off, or of the user.
		space := dv.trees.Apart(partWorktree, journal.Integration)
		if err = dv.applyResult(ctx, space, work, part); space.Exists() {
			_ = space.Discard(context.WithoutCancel(ctx)) // team clean removes one that stays
		}
	}
	if blocked, ok := errors.AsType[*git.BlockedError](err); ok {
		return dv.notApplied("%v", blocked).Hint("move those files aside, then: team apply --partial %s", dv.run.Run)
	}
	if err == nil && dv.run.Doubt != "" {
		err = dv.run.Say(journal.Warned, "", "what was applied holds the unverified result of an earlier run: %s", dv.run.Doubt)
	}
	return cmp.Or(err, dv.run.WriteReport())
}

func (dv *Deliverer) applyResult(ctx context.Context, space *workspace.Workspace, result journal.Result, part string) error {
	from := engine.Look(dv.run, (*runstate.State).Delivered)
	now, err := dv.run.Repo.Snapshot(ctx, dv.run.Base.Commit, from.Commit, result.Commit)
	if err != nil {
		return err
	}
	// Gates take time, in which the files may move again. Only the very tree that was gated is written.
	const rounds = 3
	for range rounds {
		combined, err := dv.run.Repo.Replay(ctx, now.Commit, from.Commit, result.Commit)
		if err != nil {
			return err
		}
		if len(combined.Conflicts) > 0 {
			halt := dv.notApplied("your own edits conflict with it in %s", strings.Join(combined.Conflicts, ", ")).
				Hint("set those edits aside, then: team apply %s", dv.run.Run)
			if part == "" {
				return halt.Hint("or commit them and resolve it yourself: git cherry-pick %s", result.Branch)
			}
			return halt
		}
		if (part != "" || combined.Tree != result.Tree) && len(result.Gates) > 0 {
			if err := dv.gateCombined(ctx, space, result, combined.Snapshot); err != nil {
				return err
			}
			before := now
			if now, err = dv.run.Repo.Snapshot(ctx, dv.run.Base.Commit, from.Commit, result.Commit); err != nil {
				return err
			} else if now.Tree != before.Tree {
				continue
			}
		}
		return dv.write(ctx, journal.Delivery{Before: now, After: combined.Snapshot, Of: result.Snapshot, Part: part})
	}
	return dv.notApplied("your files kept changing while the gates ran on them").Hint("when they are still: team apply %s", dv.run.Run)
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

func (dv *Deliverer) applied() []journal.Delivery {
	return engine.Look(dv.run, func(s *runstate.State) []journal.Delivery { return s.Applied })
}
