package engine

import (
	"context"
	"errors"
	"fmt"
	"math"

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
	lock, err := lockFile(ctx, r.Path("..", ".locks", digest(r.Project)), math.MaxInt64)
	return func() { _ = lock.Close() }, err
}

// takeCheckout locks the project for a delivery or an undo, and first completes one that a crash cut off.
func (r *Run) takeCheckout(ctx context.Context) (unlock func(), err error) {
	if unlock, err = r.lockProject(ctx); err != nil {
		return nil, err
	}
	if err := r.finishDelivery(ctx); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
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
	if d.Part != "" {
		text = "only " + d.Part + " " + text
	} else if d.Of.Commit == "" {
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

// InProject calls f while no run writes the user's files. What the engine has
// written there by the time that f returns is never laid at a member's door.
func (r *Run) InProject(ctx context.Context, f func() error) error {
	unlock, err := r.lockProject(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	r.watch.looking.Wait()
	err = f()
	if r.watch.last != nil {
		r.watch.last, _ = r.lookAtCheckout(ctx) // without one, the next look is the first
	}
	return err
}
