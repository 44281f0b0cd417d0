package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
)

// Produce makes the run's result: files as one commit on the base, on the run's branch. It is safe to repeat.
func (r *Run) Produce(ctx context.Context, files git.Snapshot, result journal.Result) (err error) {
	if have := r.result(); have != nil && have.Tree == files.Tree && have.Doubt == result.Doubt {
		return nil
	}
	var previous string
	if earlier := Look(r, func(s *journal.State) *journal.Result { return s.Branch }); earlier != nil {
		previous = earlier.Commit
	}
	// A commit from before a crash is used again, so that the branch is still known to be the run's.
	if result.Snapshot, err = r.Repo.Resolve(ctx, r.Ref("result")); err != nil || result.Tree != files.Tree {
		if result.Snapshot, err = r.Repo.CommitTree(ctx, files.Tree, result.Message, r.Files().Commit); err != nil {
			return err
		}
	}
	if err := r.Keep(ctx, "result", result.Snapshot); err != nil {
		return err
	}
	if result.Branch, err = r.Repo.SetBranch(ctx, "team/"+r.Run, result.Commit, previous); err != nil {
		return err
	}
	text := "the result is on branch " + result.Branch
	if r.Files().Commit != r.Head {
		text += ", which also carries the uncommitted files that you had at the start"
	}
	_, err = r.Append(journal.Event{Type: journal.Produced, Result: &result, Text: text})
	return err
}

func (r *Run) result() *journal.Result {
	return Look(r, func(s *journal.State) *journal.Result { return s.Result })
}

// Deliver ends a run that has its result: it applies and commits it as far as it was asked to and safely can.
func (r *Run) Deliver(ctx context.Context, space *Workspace) error {
	r.watch.looking.Wait() // or it would report our own writes
	result := r.result()
	if result == nil {
		return ErrSteered
	}
	if result.Doubt != "" {
		return Halted(journal.Unverified, "%s", result.Doubt).
			Hint("the result is on branch %s; to take it unverified: team apply %s", result.Branch, r.Run)
	}
	if r.Options.NoApply {
		return nil
	}
	head, err := r.Repo.Head(ctx)
	if err != nil {
		return err
	}
	begun := Look(r, func(s *journal.State) bool { return s.InFlight != nil || s.IsApplied() })
	switched := head.Branch != r.Branch || head.Branch == "" && head.Commit != r.Head
	if !switched {
		// Only what is new since the last delivery is written, so that one must still be there.
		if err := r.noticeRemoval(ctx); err != nil {
			return err
		}
	} else if !begun {
		return r.notApplied("you switched from %s to %s during the run", nameOf(r.Branch), nameOf(head.Branch)).
			Hint("on the branch where you want it: team apply %s", r.Run)
	}
	return r.Apply(ctx, space, *result, r.Options.Commit || r.Roster.Rules.Commit)
}

// ApplyOnRequest applies the result of a run that is not running, also on another branch and also when it is unverified.
func (r *Run) ApplyOnRequest(ctx context.Context, commit bool) error {
	result, before := r.result(), Look(r, func(s *journal.State) journal.Outcome { return s.Outcome })
	if result == nil {
		err := fail.Usage("run %s has no result to apply: not all of its work has passed", r.Run).Hint("see why: team status %s", r.Run)
		err = err.Hint("to take the subtasks that have: team apply --partial %s", r.Run)
		if before.Status != journal.Failed {
			err = err.Hint("%s", resumeHint(r.Run))
		}
		return err
	}
	if err := r.noticeRemoval(ctx); err != nil {
		return err
	}
	if Look(r, (*journal.State).IsApplied) && !commit {
		_, err := r.Append(journal.Event{Type: journal.Noted, Text: "the result is applied already"})
		return err
	}
	err := r.Apply(ctx, r.Workspace(journal.Integration), *result, commit)
	switch _, halted := errors.AsType[*Halt](err); {
	case err != nil && !halted:
		return err
	case result.Doubt == "":
		return cmp.Or(r.end(err, false), err)
	case err == nil:
		err = r.Say(journal.Warned, "", "what was applied is unverified: %s", result.Doubt)
	}
	return cmp.Or(r.writeReport(), err)
}

func nameOf(branch string) string {
	if branch == "" {
		return "a detached HEAD"
	}
	return "branch " + branch
}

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
	unlock, err := r.lockProject(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err = r.finishDelivery(ctx); err == nil && !Look(r, (*journal.State).IsApplied) {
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
	unlock, err := r.lockProject(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err = r.finishDelivery(ctx); err == nil {
		err = r.Keep(ctx, "parts/"+work.Tree[:12], work.Snapshot)
	}
	if err == nil {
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
	now, err := r.Repo.Snapshot(ctx, r.Base.Commit)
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
			if now, err = r.Repo.Snapshot(ctx, r.Base.Commit); err != nil {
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
		Hint("its output is in %s", r.Path(e.Gate.Checks[len(e.Gate.Checks)-1].Log))
	if with == "" {
		return halt
	}
	return halt.Hint("mend or set aside those edits, then: team apply %s", r.Run)
}

func (r *Run) applied() []journal.Delivery {
	return Look(r, func(s *journal.State) []journal.Delivery { return s.Applied })
}

// withoutCommitted drops the earlier deliveries that the user has committed themselves.
func (r *Run) withoutCommitted(ctx context.Context, applied []journal.Delivery) ([]journal.Delivery, error) {
	head, err := r.Repo.Head(ctx)
	if err != nil || head.Commit == "" {
		return applied, err
	}
	for i := len(applied) - 2; i >= 0; i-- {
		again, err := r.Repo.Replay(ctx, head.Commit, applied[i].Before.Commit, applied[i].After.Commit)
		if err != nil {
			return nil, err
		}
		changes, err := r.Repo.Changes(ctx, head.Commit, again.Commit)
		if err != nil {
			return nil, err
		}
		if len(changes) == 0 && len(again.Conflicts) == 0 && applied[i].Before.Tree != applied[i].After.Tree {
			return applied[i+1:], nil
		}
	}
	return applied, nil
}

func (r *Run) commit(ctx context.Context, message string) error {
	applied, err := r.withoutCommitted(ctx, Look(r, func(s *journal.State) []journal.Delivery { return s.Applied[s.Committed:] }))
	if err != nil || len(applied) == 0 {
		return err
	}
	// Only the run's own change: the user may have edited between two deliveries.
	before, after := applied[0].Before, applied[0].After
	for _, d := range applied[1:] {
		merge, err := r.Repo.Replay(ctx, after.Commit, d.Before.Commit, d.After.Commit)
		if err != nil {
			return err
		} else if len(merge.Conflicts) > 0 {
			return Halted(journal.Done, "applied, but not committed: it is mixed with your edits in %s", strings.Join(merge.Conflicts, ", "))
		}
		after = merge.Snapshot
	}
	if before.Tree == after.Tree {
		return nil
	}
	limit := r.Roster.Rules.GateTimeout
	hooks, cancel := context.WithTimeoutCause(ctx, time.Duration(limit), fmt.Errorf("it did not end within %s (rules.gate_timeout)", limit))
	defer cancel()
	commit, err := r.Repo.CommitChange(hooks, before.Commit, after.Commit, message)
	if err != nil && ctx.Err() == nil {
		return Halted(journal.Done, "applied, but not committed: %v", err).Hint("review the change with git diff, and commit it yourself")
	} else if err != nil {
		return err
	}
	_, err = r.Append(journal.Event{Type: journal.Committed, Delivery: &journal.Delivery{Commit: commit}, Text: "committed as " + commit[:12]})
	return err
}
