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

// conflict returns the Halt for work that conflicts with the user's files at these paths. It says whether their own
// edits or another run's work is the cause, and what they can do.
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

// otherRunAt returns the id of another run that has written one of the paths since this one began, and whose work
// is still in the user's files, or "". The id is only used in a message, so a run that cannot be read is skipped.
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

// FilesMerge is the merge of the run's result with the user's current files. It may have conflicts, as markers in the
// files.
type FilesMerge struct {
	// Files is a snapshot of the user's current files.
	Files git.Snapshot
	Merge git.Merge
}

// MergeWithFiles merges the result with the user's current files, without writing them. It returns nil if they
// contain the result already.
func (dv *Deliverer) MergeWithFiles(ctx context.Context, to journal.Destination) (*FilesMerge, error) {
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
	current := &FilesMerge{}
	current.Files, current.Merge, err = dv.layOnFiles(ctx, state, result.Snapshot)
	return current, err
}

// Reconciled holds a snapshot of the user's files, and the reconciler's merge of those with the result.
type Reconciled struct{ Files, Merged git.Snapshot }

// ApplyReconciled applies the reconciler's merge instead of the run's result. It is recorded like any other apply,
// so team undo takes all of it back.
func (dv *Deliverer) ApplyReconciled(ctx context.Context, both Reconciled, to journal.Destination) error {
	// The watch on the user's files must finish first, or it would report this write as a member's.
	dv.checkout.Wait()
	a, err := dv.requested(ctx, "")
	if err != nil {
		return err
	}
	a.reconciled, a.to = &both, to
	return dv.applyWhole(ctx, a, false)
}
