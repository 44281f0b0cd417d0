package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/store"
)

// lockProject keeps two runs from writing one checkout at once, which would land a tree that neither gated.
func (r *Run) lockProject(ctx context.Context) (unlock func(), err error) {
	if err := store.MakeDir(r.Path("..", ".locks")); err != nil {
		return nil, err
	}
	lock := flock.New(r.Path("..", ".locks", digest(r.Project)), flock.SetPermissions(0o600))
	_, err = lock.TryLockContext(ctx, lockPoll)
	return func() { _ = lock.Close() }, err
}

// write changes the user's files. The journal hears of it first, so that a crash halfway can be finished.
func (r *Run) write(ctx context.Context, d journal.Delivery) error {
	// After descends from Before, so one ref keeps both.
	if err := r.Keep(ctx, fmt.Sprintf("deliveries/%d", Look(r, (*journal.State).Seq)), d.After); err != nil {
		return err
	}
	if _, err := r.Append(journal.Event{Type: journal.Delivering, Delivery: &d}); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	err := r.Repo.Deliver(ctx, d.Before.Commit, d.After.Commit)
	if _, blocked := errors.AsType[*git.BlockedError](err); blocked {
		_, unrecorded := r.Append(journal.Event{Type: journal.Delivered})
		return errors.Join(err, unrecorded)
	} else if err != nil {
		return err
	}
	return r.delivered(ctx, d)
}

func (r *Run) delivered(ctx context.Context, d journal.Delivery) error {
	changes, err := r.Repo.Changes(ctx, d.Before.Commit, d.After.Commit)
	if err != nil {
		return err
	}
	text := "applied to your files: " + render.Count(len(changes), "file") + " changed"
	if d.Of.Commit == "" {
		text = "undone: " + render.Count(len(changes), "file") + " put back"
	}
	_, err = r.Append(journal.Event{Type: journal.Delivered, Delivery: &d, Text: text})
	return err
}

// finishDelivery completes a write that a crash cut off.
func (r *Run) finishDelivery(ctx context.Context) error {
	d := Look(r, func(s *journal.State) *journal.Delivery { return s.InFlight })
	if d == nil {
		return nil
	}
	err := r.Repo.FinishDelivery(ctx, d.Before.Commit, d.After.Commit)
	if blocked, ok := errors.AsType[*git.BlockedError](err); ok {
		return Halted(journal.Done, "a crash cut off the writing of your files, and it cannot be finished: %v", blocked).
			Hint("move those files aside, then give the command again")
	} else if err != nil {
		return err
	}
	return r.delivered(ctx, *d)
}

// Undo takes the run's change out of the user's files, and leaves every other edit.
func (r *Run) Undo(ctx context.Context) error {
	unlock, err := r.lockProject(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := r.finishDelivery(ctx); err != nil || len(r.applied()) == 0 {
		return err
	}
	now, err := r.Repo.Snapshot(ctx, r.Base.Commit)
	if err != nil {
		return err
	}
	without := now
	for _, d := range slices.Backward(r.applied()) {
		merge, err := r.Repo.Replay(ctx, without.Commit, d.After.Commit, d.Before.Commit)
		if err != nil {
			return err
		}
		if len(merge.Conflicts) > 0 {
			return fail.New(fail.NeedsPerson, "not undone: later edits conflict with it in %s; nothing was written", strings.Join(merge.Conflicts, ", ")).
				Hint("see what the run changed: team diff %s", r.Run)
		}
		without = merge.Snapshot
	}
	commit := Look(r, func(s *journal.State) string { return s.Commit })
	err = r.write(ctx, journal.Delivery{Before: now, After: without})
	if blocked, ok := errors.AsType[*git.BlockedError](err); ok {
		return fail.New(fail.NeedsPerson, "not undone: %w; nothing was written", blocked)
	}
	if err == nil && commit != "" {
		err = r.Say(journal.Noted, "", "commit %s stays, since history is never rewritten; the undo is uncommitted", commit[:12])
	}
	if err != nil {
		return err
	}
	return r.writeReport()
}
