package deliver

import (
	"context"
	"errors"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

// ErrNotApplied means that there is nothing to undo.
var ErrNotApplied = errors.New("the run is not applied")

// Undo takes the run's change out of the user's files, and leaves every other edit.
func (dv *Deliverer) Undo(ctx context.Context) error {
	unlock, err := dv.takeCheckout(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	state, err := dv.readCheckout(ctx)
	if err != nil {
		return err
	}
	back, err := dv.reverse(ctx, state)
	if err != nil {
		return err
	}
	err = dv.write(ctx, back)
	if blocked, ok := errors.AsType[*git.BlockedError](err); ok {
		return fail.New(fail.NeedsPerson, "not undone: %w; nothing was written", blocked)
	}
	if err == nil && state.Commit != "" {
		const stays = "commit %.12s stays, since history is never rewritten; the undo is uncommitted"
		err = dv.log.Say(journal.Noted, "", stays, state.Commit)
	}
	if err != nil {
		return err
	}
	// A reason such as "applied, but not committed" is no longer true, and its hints lead nowhere.
	if state.Status == journal.Done && state.Reason != "" && state.IsApplied() {
		return dv.log.End(nil, false)
	}
	return dv.log.WriteReport()
}

// reverse returns the write that takes the run's change out of the user's files.
func (dv *Deliverer) reverse(ctx context.Context, state *runstate.State) (journal.Delivery, error) {
	trail := state.Trail()
	switch {
	case len(trail.Writes) == 0 && !state.IsApplied():
		return journal.Delivery{}, ErrNotApplied
	// The run wrote nothing itself. Its work reached the user's files by another way, such as a cherry-pick or a
	// follow-up run.
	case len(trail.Writes) == 0:
		trail.Writes = []git.Write{{Before: dv.start.Base, After: state.Result.Snapshot, Of: state.Result.Snapshot}}
	case state.NothingApplied():
		const absent = "not undone: the run's change is not in your files as they are now"
		return journal.Delivery{}, fail.New(fail.NeedsPerson, absent).
			Hint("if it is on another branch or in a stash, bring it back first")
	}
	var written []string
	for _, w := range trail.Writes {
		written = append(written, w.After.Commit)
	}
	now, err := dv.repo.Snapshot(ctx, dv.start.Base.Commit, written...)
	if err != nil {
		return journal.Delivery{}, err
	}
	without, err := dv.repo.TakeBack(ctx, now, trail)
	if len(without.Conflicts) > 0 {
		paths := strings.Join(without.Conflicts, ", ")
		err = fail.New(fail.NeedsPerson, "not undone: later edits conflict with it in %s; nothing was written", paths).
			Offer(fail.Diff.On(dv.start.Run), "see what the run changed")
	}
	return journal.Delivery{Before: now, After: without.Snapshot, Raw: without.Raw}, err
}
