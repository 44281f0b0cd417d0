package deliver

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

// conflict says what stands against the work at these paths of the user's files, and what they can do.
func (dv *Deliverer) conflict(ctx context.Context, a application, paths []string) *engine.Halt {
	where, other := strings.Join(paths, ", "), dv.otherRunAt(ctx, paths)
	halt := dv.notApplied("your own edits conflict with it in %s", where)
	aside := "set those edits aside"
	if other != "" {
		halt, aside = dv.notApplied("the work of run %s conflicts with it in %s", other, where), "take that out with team undo "+other
	}
	if a.part != "" {
		return halt.Offer(dv.again(a), "%s, then", aside)
	}
	return halt.Offer(fail.Reconcile.On(dv.start.Run), "to have the two merged, gated and verified").
		Offer(dv.again(a), "or %s, then", aside).
		Hint("or commit your files and resolve it yourself: git cherry-pick %s", a.result.Branch)
}

// otherRunAt names a run that has written one of the paths since this one began, and is still in the user's files.
// It only words a message, so a run that cannot be read is passed over.
func (dv *Deliverer) otherRunAt(ctx context.Context, paths []string) string {
	const recent = 20
	refs, _ := dv.repo.Refs(ctx, git.RunRef("*", "deliveries/"))
	var ids []string
	for _, ref := range slices.Backward(slices.Sorted(maps.Keys(refs))) {
		ids = engine.Distinct(ids, []string{git.RunOfRef(ref)})
	}
	began := engine.Look(dv.log, func(s *runstate.State) journal.Event {
		if dequeued := s.Last("", journal.Dequeued); dequeued.Seq > 0 {
			return dequeued
		}
		return s.Events[0]
	})
	for _, id := range ids[:min(len(ids), recent)] {
		other, err := runstate.Read(dv.log.Path("..", id))
		if id == dv.start.Run || err != nil || len(other.Applied) == 0 || other.Last("", journal.Delivered).Time.Before(began.Time) {
			continue
		}
		last := other.Applied[len(other.Applied)-1]
		written, _ := dv.repo.Changed(ctx, last.Before, last.After)
		if !slices.ContainsFunc(written, func(path string) bool { return slices.Contains(paths, path) }) {
			continue
		}
		if seen, err := engine.WithCheckout(ctx, dv.repo, other.State); err == nil && !seen.NothingApplied() {
			return id
		}
	}
	return ""
}

// Clash is a result laid on the user's files, conflicts and all.
type Clash struct {
	Files git.Snapshot // the user's, as they are
	Merge git.Merge
}

// Clash returns the result laid on the user's files as they are now, or nil when they hold it already.
func (dv *Deliverer) Clash(ctx context.Context, to journal.Destination) (*Clash, error) {
	result, err := dv.Result()
	if err != nil {
		return nil, err
	}
	unlock, err := dv.takeCheckout(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	state, err := dv.readCheckout(ctx)
	if err != nil || state.IsApplied() {
		return nil, err
	}
	if moved, err := dv.moved(ctx, application{to: to}); err != nil || moved != "" {
		return nil, cmp.Or[error](err, dv.notApplied("%s", moved).
			Offer(fail.Reconcile.On(dv.start.Run), "on the branch where you want it"))
	}
	clash := &Clash{}
	clash.Files, clash.Merge, err = dv.layOnFiles(ctx, state, result.Snapshot)
	return clash, err
}

// Reconciled is the user's files, and what the reconciler has made of them and the result.
type Reconciled struct{ Files, Merged git.Snapshot }

// ApplyReconciled writes the merge in place of the result. It is one delivery like any other, so an undo takes all of it back.
func (dv *Deliverer) ApplyReconciled(ctx context.Context, both Reconciled, to journal.Destination) error {
	dv.checkout.Wait() // or it would report our own writes
	a, err := dv.requested(ctx, "")
	if err != nil {
		return err
	}
	a.reconciled, a.to = &both, to
	return dv.applyWhole(ctx, a, false)
}
