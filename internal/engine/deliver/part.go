package deliver

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
)

// Part is the work of some of a run's subtasks.
type Part struct {
	Subtasks []string
	Work     git.Snapshot
	// Earlier is the work of the same subtasks as it was last applied, or the run's base if none was.
	Earlier git.Snapshot
}

// ApplyPart gates the part, and merges it into the user's files. Any other work of the run that is there already
// stays.
func (dv *Deliverer) ApplyPart(ctx context.Context, part Part) error {
	unlock, err := dv.takeCheckout(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	state, err := dv.readCheckout(ctx)
	if err != nil {
		return err
	}
	work, err := dv.withApplied(ctx, state, part)
	if err != nil {
		return err
	}
	if err := dv.refs.Keep(ctx, "parts/"+work.Tree[:12], work); err != nil {
		return err
	}
	head, err := dv.repo.Head(ctx)
	if err != nil {
		return err
	}
	a := application{
		result: journal.Result{Snapshot: work}, work: check.Part(engine.Distinct(part.Subtasks, stillApplied(state))...),
		part: strings.Join(part.Subtasks, ", "), to: journal.DestinationAt(head),
	}
	err = dv.apply(ctx, a)
	if err == nil {
		err = dv.tryTolerated(ctx, a)
	}
	if err == nil && work.Tree != part.Work.Tree {
		err = dv.note("the rest of what was applied earlier stays in your files")
	}
	if err == nil && dv.start.Doubt != "" {
		const unverified = "what was applied holds the unverified result of an earlier run: %s"
		err = dv.log.Say(journal.Warned, "", unverified, dv.start.Doubt)
	}
	return cmp.Or(err, dv.log.WriteReport())
}

// tryTolerated finds out which of the defects that were let through the applied part has. Unlike a result, it has
// not been tried for them yet.
func (dv *Deliverer) tryTolerated(ctx context.Context, a application) error {
	applied := dv.log.State().Applied
	if len(applied) == 0 {
		return nil
	}
	d := applied[len(applied)-1]
	subject := check.Subject{Job: journal.Integration, Files: d.After, Work: a.work, Onto: d.Before, Of: d.Of}
	return dv.checks.TryTolerated(ctx, subject)
}

// withApplied returns the run's work that is in the user's files already, with the part's subtasks replaced by
// their current work.
func (dv *Deliverer) withApplied(ctx context.Context, state *runstate.State, part Part) (git.Snapshot, error) {
	held, err := state.Held.Snapshot(ctx)
	if err != nil {
		return git.Snapshot{}, err
	}
	earlier, err := dv.repo.Remaining(ctx, dv.start.Files().Commit, part.Earlier.Commit, held.Commit)
	if err != nil {
		return git.Snapshot{}, err
	}
	work, err := dv.repo.Replay(ctx, held.Commit, earlier.Commit, part.Work.Commit)
	if len(work.Conflicts) > 0 {
		paths := render.Few(work.Conflicts)
		err = dv.notApplied("the subtasks that passed conflict with what was applied earlier in %s", paths).
			Offer(fail.Undo.On(dv.start.Run), "take the earlier work out").
			Offer(fail.Partial.On(dv.start.Run), "then")
	}
	return work.Snapshot, err
}

// stillApplied lists the subtasks that an earlier apply has left in the user's files, whose tests must still pass.
// One whose spec has changed since is left out, because its new test is for work that is not done yet.
func stillApplied(state *runstate.State) (ids []string) {
	if state.NothingApplied() {
		return nil
	}
	for _, job := range slices.Sorted(maps.Keys(state.Brought)) {
		if state.Job(job).Was == nil {
			ids = append(ids, string(job))
		}
	}
	return ids
}
