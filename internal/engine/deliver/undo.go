package deliver

import (
	"context"
	"errors"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

// Undo takes the run's change out of the user's files, and leaves every other edit.
func (dv *Deliverer) Undo(ctx context.Context) error {
	return dv.withReversal(ctx, func(back reversal) error { return dv.undo(ctx, back) })
}

func (dv *Deliverer) undo(ctx context.Context, back reversal) error {
	switch {
	case len(back.conflicts) > 0:
		return fail.New(fail.NeedsPerson, "not undone: later edits conflict with it in %s; nothing was written", strings.Join(back.conflicts, ", ")).
			Hint("see what the run changed: team diff %s", dv.run.Run)
	case back.absent:
		return fail.New(fail.NeedsPerson, "not undone: the run's change is not in your files as they are now").
			Hint("if it is on another branch or in a stash, bring it back first")
	}
	commit := engine.Look(dv.run, func(s *runstate.State) string { return s.Commit })
	err := dv.write(ctx, back.Delivery)
	if blocked, ok := errors.AsType[*git.BlockedError](err); ok {
		return fail.New(fail.NeedsPerson, "not undone: %w; nothing was written", blocked)
	}
	if err == nil && commit != "" {
		err = dv.run.Say(journal.Noted, "", "commit %s stays, since history is never rewritten; the undo is uncommitted", commit[:12])
	}
	if err != nil {
		return err
	}
	return dv.run.WriteReport()
}

// reversal is the write that would take the run's change out of the user's files.
type reversal struct {
	journal.Delivery
	conflicts []string
	absent    bool // the run changed something, and none of it is there
}

func (dv *Deliverer) reverse(ctx context.Context) (reversal, error) {
	var written []string
	for _, d := range dv.applied() {
		written = append(written, d.After.Commit)
	}
	now, err := dv.run.Repo.Snapshot(ctx, dv.run.Base.Commit, written...)
	if err != nil {
		return reversal{}, err
	}
	without, changed := now, false
	for _, d := range slices.Backward(dv.applied()) {
		merge, err := dv.run.Repo.Replay(ctx, without.Commit, d.After.Commit, d.Before.Commit)
		if err != nil || len(merge.Conflicts) > 0 {
			return reversal{conflicts: merge.Conflicts}, err
		}
		without, changed = merge.Snapshot, changed || d.Before.Tree != d.After.Tree
	}
	return reversal{Delivery: journal.Delivery{Before: now, After: without}, absent: changed && without.Tree == now.Tree}, nil
}

// noticeRemoval brings the journal up to date when the applied change has left the user's files, as after a git restore.
func (dv *Deliverer) noticeRemoval(ctx context.Context) error {
	return dv.withReversal(ctx, func(back reversal) (err error) {
		if back.absent {
			_, err = dv.run.Append(journal.Event{Type: journal.Delivered, Delivery: &back.Delivery, Text: "what was applied earlier is no longer in your files"})
		}
		return err
	})
}

// withReversal calls use while it holds the user's checkout, unless nothing of the run is applied.
func (dv *Deliverer) withReversal(ctx context.Context, use func(reversal) error) error {
	unlock, err := dv.takeCheckout(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if len(dv.applied()) == 0 {
		return nil
	}
	back, err := dv.reverse(ctx)
	if err != nil {
		return err
	}
	return use(back)
}
