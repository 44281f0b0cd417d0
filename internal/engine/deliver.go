package engine

import (
	"cmp"
	"context"
	"errors"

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
	if result.Update, err = r.updates(ctx, files); err != nil {
		return err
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
