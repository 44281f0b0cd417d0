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

// takeCheckout locks the user's files for an apply or an undo. It first completes any write that a crash
// interrupted.
func (dv *Deliverer) takeCheckout(ctx context.Context) (unlock func(), err error) {
	unlock, err = dv.checkout.Lock(ctx)
	if err != nil {
		return nil, err
	}
	if err := dv.finishDelivery(ctx); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// write changes the user's files. The write is recorded before it begins, so that it can be finished after a crash.
func (dv *Deliverer) write(ctx context.Context, d journal.Delivery) error {
	// The commit d.After descends from d.Before, so one ref keeps both from being pruned.
	err := dv.refs.Keep(ctx, dv.numbered("deliveries"), d.After)
	if err == nil && d.Raw.Commit != "" {
		err = dv.refs.Keep(ctx, dv.numbered("restores"), d.Raw)
	}
	if err != nil {
		return err
	}
	d.Originals, err = dv.keepOriginals(ctx, d)
	if err != nil {
		return err
	}
	if _, err := dv.log.Append(journal.Event{Type: journal.Delivering, Delivery: &d}); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	err = dv.repo.Deliver(ctx, forGit(d))
	if _, blocked := errors.AsType[*git.BlockedError](err); blocked {
		_, unrecorded := dv.log.Append(journal.Event{Type: journal.Delivered})
		return errors.Join(err, unrecorded)
	} else if err != nil {
		return err
	}
	return dv.delivered(ctx, d)
}

func forGit(d journal.Delivery) git.Delivery {
	return git.Delivery{From: d.Before.Commit, To: d.After.Commit, Raw: d.Raw.Commit}
}

// numbered returns a ref name in the folder, made from the number of the journal's last event.
func (dv *Deliverer) numbered(folder string) string {
	return fmt.Sprintf("%s/%d", folder, engine.Look(dv.log, (*runstate.State).Seq))
}

// keepOriginals saves, in a git ref, the exact bytes of the files that d replaces. If git's filters would have
// dropped some of those bytes from a snapshot, it tells the user where to find them.
func (dv *Deliverer) keepOriginals(ctx context.Context, d journal.Delivery) (git.Snapshot, error) {
	originals, err := dv.repo.Originals(ctx, forGit(d))
	if err != nil || originals.Commit == "" {
		return git.Snapshot{}, err
	}
	name := dv.numbered("originals")
	err = dv.refs.Keep(ctx, name, originals.Snapshot)
	if err == nil && len(originals.Hidden) > 0 {
		const hidden = "a git filter or line-ending setting hides bytes of %s, which writing there drops; " +
			"to see a file as it was: git show %s:FILE"
		err = dv.log.Say(journal.Warned, "", hidden, render.Few(originals.Hidden), dv.start.Ref(name))
	}
	return originals.Snapshot, err
}

func (dv *Deliverer) delivered(ctx context.Context, d journal.Delivery) error {
	changes, err := dv.repo.Changes(ctx, d.Before.Commit, d.After.Commit)
	if err != nil {
		return err
	}
	text := "applied to your files: " + render.Count(len(changes), "file") + " changed"
	if d.Part != "" {
		text = "only " + d.Part + " " + text
	} else if d.Of.Commit == "" {
		text = "undone: " + render.Count(len(changes), "file") + " put back"
	}
	_, err = dv.log.Append(journal.Event{Type: journal.Delivered, Delivery: &d, Text: text})
	return err
}

// finishDelivery completes a write that a crash cut off.
func (dv *Deliverer) finishDelivery(ctx context.Context) error {
	d := engine.Look(dv.log, func(s *runstate.State) *journal.Delivery { return s.InFlight })
	if d == nil {
		return nil
	}
	// The originals are saved again, because since the crash the user may have edited content that git's filters
	// drop.
	if _, err := dv.keepOriginals(ctx, *d); err != nil {
		return err
	}
	err := dv.repo.FinishDelivery(ctx, forGit(*d))
	if blocked, ok := errors.AsType[*git.BlockedError](err); ok {
		const stuck = "a crash cut off the writing of your files, and it cannot be finished: %v"
		return engine.Halted(journal.Done, stuck, blocked).Hint("move those files aside, then give the command again")
	} else if err != nil {
		return err
	}
	return dv.delivered(ctx, *d)
}
