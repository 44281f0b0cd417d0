package deliver

import (
	"context"
	"errors"
	"fmt"

	"agent-team/internal/engine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
)

// takeCheckout locks the project for a delivery or an undo, and first completes one that a crash cut off.
func (dv *Deliverer) takeCheckout(ctx context.Context) (unlock func(), err error) {
	if unlock, err = dv.run.Checkout.Lock(ctx); err != nil {
		return nil, err
	}
	if err := dv.finishDelivery(ctx); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// write changes the user's files. The journal hears of it first, so that a crash halfway can be finished.
func (dv *Deliverer) write(ctx context.Context, d journal.Delivery) error {
	// After descends from Before, so one ref keeps both.
	if err := dv.run.Keep(ctx, fmt.Sprintf("deliveries/%d", engine.Look(dv.run, (*runstate.State).Seq)), d.After); err != nil {
		return err
	}
	if _, err := dv.run.Append(journal.Event{Type: journal.Delivering, Delivery: &d}); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	err := dv.run.Repo.Deliver(ctx, d.Before.Commit, d.After.Commit)
	if _, blocked := errors.AsType[*git.BlockedError](err); blocked {
		_, unrecorded := dv.run.Append(journal.Event{Type: journal.Delivered})
		return errors.Join(err, unrecorded)
	} else if err != nil {
		return err
	}
	return dv.delivered(ctx, d)
}

func (dv *Deliverer) delivered(ctx context.Context, d journal.Delivery) error {
	changes, err := dv.run.Repo.Changes(ctx, d.Before.Commit, d.After.Commit)
	if err != nil {
		return err
	}
	text := "applied to your files: " + render.Count(len(changes), "file") + " changed"
	if d.Part != "" {
		text = "only " + d.Part + " " + text
	} else if d.Of.Commit == "" {
		text = "undone: " + render.Count(len(changes), "file") + " put back"
	}
	_, err = dv.run.Append(journal.Event{Type: journal.Delivered, Delivery: &d, Text: text})
	return err
}

// finishDelivery completes a write that a crash cut off.
func (dv *Deliverer) finishDelivery(ctx context.Context) error {
	d := engine.Look(dv.run, func(s *runstate.State) *journal.Delivery { return s.InFlight })
	if d == nil {
		return nil
	}
	err := dv.run.Repo.FinishDelivery(ctx, d.Before.Commit, d.After.Commit)
	if blocked, ok := errors.AsType[*git.BlockedError](err); ok {
		return engine.Halted(journal.Done, "a crash cut off the writing of your files, and it cannot be finished: %v", blocked).
			Hint("move those files aside, then give the command again")
	} else if err != nil {
		return err
	}
	return dv.delivered(ctx, *d)
}
