package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"agent-team/internal/git"
	"agent-team/internal/journal"
)

func (r *Run) notApplied(format string, args ...any) *Halt {
	halt := Halted(journal.Done, "not applied: %s; nothing was written", fmt.Sprintf(format, args...))
	if result := r.result(); result != nil {
		halt.Reason += ", and the result stays on branch " + result.Branch
	}
	return halt
}

// Apply lays the result on the user's files as they are now. When that is not
// safe it writes nothing, and returns a *Halt that says how to go on.
func (r *Run) Apply(ctx context.Context, space *Workspace, result journal.Result, commit bool) error {
	unlock, err := r.takeCheckout(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if !Look(r, (*journal.State).IsApplied) {
		err = r.applyResult(ctx, space, result, "")
	}
	if blocked, ok := errors.AsType[*git.BlockedError](err); ok {
		return r.notApplied("%v", blocked).Hint("move those files aside, then: team apply %s", r.Run)
	}
	if err != nil || !commit {
		return err
	}
	return r.commit(ctx, result.Message)
}

const partWorktree = "_part"

// ApplyPart gates some of a run's work, the subtasks in part, and lays it on the user's files.
func (r *Run) ApplyPart(ctx context.Context, work journal.Result, part string) error {
	if err := r.noticeRemoval(ctx); err != nil {
		return err
	}
	unlock, err := r.takeCheckout(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err = r.Keep(ctx, "parts/"+work.Tree[:12], work.Snapshot); err == nil {
		// Not the run's own worktree, which may hold the work of a reconciler that was cut off, or of the user.
		space := r.Workspace(partWorktree)
		space.job = journal.Integration
		if err = r.applyResult(ctx, space, work, part); space.tree.Exists() {
			_ = space.Discard(context.WithoutCancel(ctx)) // team clean removes one that stays
		}
	}
	if blocked, ok := errors.AsType[*git.BlockedError](err); ok {
		return r.notApplied("%v", blocked).Hint("move those files aside, then: team apply --partial %s", r.Run)
	}
	if err == nil && r.Doubt != "" {
		err = r.Say(journal.Warned, "", "what was applied holds the unverified result of an earlier run: %s", r.Doubt)
	}
	return cmp.Or(err, r.writeReport())
}

func (r *Run) applyResult(ctx context.Context, space *Workspace, result journal.Result, part string) error {
	from := Look(r, (*journal.State).Delivered)
	now, err := r.Repo.Snapshot(ctx, r.Base.Commit, from.Commit, result.Commit)
	if err != nil {
		return err
	}
	// Gates take time, in which the files may move again. Only the very tree that was gated is written.
	const rounds = 3
	for range rounds {
		combined, err := r.Repo.Replay(ctx, now.Commit, from.Commit, result.Commit)
		if err != nil {
			return err
		}
		if len(combined.Conflicts) > 0 {
			halt := r.notApplied("your own edits conflict with it in %s", strings.Join(combined.Conflicts, ", ")).
				Hint("set those edits aside, then: team apply %s", r.Run)
			if part == "" {
				return halt.Hint("or commit them and resolve it yourself: git cherry-pick %s", result.Branch)
			}
			return halt
		}
		if (part != "" || combined.Tree != result.Tree) && len(result.Gates) > 0 {
			if err := r.gateCombined(ctx, space, result, combined.Snapshot); err != nil {
				return err
			}
			before := now
			if now, err = r.Repo.Snapshot(ctx, r.Base.Commit, from.Commit, result.Commit); err != nil {
				return err
			} else if now.Tree != before.Tree {
				continue
			}
		}
		return r.write(ctx, journal.Delivery{Before: now, After: combined.Snapshot, Of: result.Snapshot, Part: part})
	}
	return r.notApplied("your files kept changing while the gates ran on them").Hint("when they are still: team apply %s", r.Run)
}

func (r *Run) gateCombined(ctx context.Context, space *Workspace, result journal.Result, combined git.Snapshot) error {
	if err := r.Keep(ctx, "combined", combined); err != nil {
		return err
	}
	with := ""
	if combined.Tree != result.Tree {
		with = "together with your own edits "
		if err := r.Say(journal.Noted, journal.Integration, "your files changed during the run: gating them together with the result"); err != nil {
			return err
		}
	}
	gates := Gates{Commands: result.Gates, Tolerated: result.Tolerated, Space: space, Place: Place{Files: combined}, Clean: true}
	e, err := r.Scope(journal.Integration).In("combined", Look(r, (*journal.State).Seq)).Gate(ctx, "gate", gates)
	if err != nil || e.Gate.Colour == journal.Green || e.Gate.Colour == journal.RedBefore || e.Gate.Colour == journal.CannotRun && result.Doubt != "" {
		return err
	}
	halt := r.notApplied("%sthe gate is %s: %s", with, e.Gate.Colour, Trouble(e.Gate)).
		Hint("its output is in %s", r.Path(e.Gate.LastCheck().Log))
	if with == "" {
		return halt
	}
	return halt.Hint("mend or set aside those edits, then: team apply %s", r.Run)
}

func (r *Run) applied() []journal.Delivery {
	return Look(r, func(s *journal.State) []journal.Delivery { return s.Applied })
}
