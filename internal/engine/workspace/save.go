package workspace

import (
	"cmp"
	"context"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
)

// Save is the step that snapshots a worker's files after its call.
func (w *Workspace) Save(ctx context.Context, s engine.Scope, parent git.Snapshot, message string) (git.Snapshot, error) {
	return engine.Step[git.Snapshot]{
		Name: "snapshot", Inputs: []string{parent.Tree},
		Do: func(engine.Scope) (journal.Event, error) {
			if err := w.EnterToWork(ctx, Place{Files: parent}, true); err != nil {
				return journal.Event{}, err
			}
			snapshot, err := w.Snapshot(ctx, parent, message)
			if err != nil {
				return journal.Event{}, err
			}
			stranded, err := w.tree.Stranded(ctx)
			if err == nil && len(stranded) > 0 {
				err = engine.Halted(journal.Stopped, "the work changes %s, inside a submodule, which a run cannot deliver", strings.Join(stranded, ", ")).
					Hint("the edits are in %s; take them from there, and remove them to go on without", w.Dir)
			}
			if err == nil {
				err = w.keepLeftOut(ctx, snapshot)
			}
			return journal.Event{Type: journal.Saved, Work: &git.Merge{Snapshot: snapshot}}, err
		},
		Result: func(event journal.Event) git.Snapshot { return event.Work.Snapshot },
	}.Take(s)
}

// Snapshot snapshots the worktree's files, and points the job's git ref at the snapshot.
func (w *Workspace) Snapshot(ctx context.Context, parent git.Snapshot, message string) (git.Snapshot, error) {
	snapshot, err := w.tree.Snapshot(ctx, parent, message)
	if err != nil {
		return snapshot, err
	}
	w.at, w.last, w.known = snapshot, snapshot, true
	return snapshot, w.repo.SetRef(ctx, w.start.JobRef(w.job), snapshot.Commit)
}

// SnapshotUsersFix snapshots the worktree after the user has fixed the work there by hand. work is the job's work
// before that.
func (w *Workspace) SnapshotUsersFix(ctx context.Context, work git.Snapshot) (git.Snapshot, error) {
	if !w.tree.Exists() {
		return work, fail.Usage("%s has no worktree", w.job).Hint("make it again, and mend the work there: team path %s %s", w.start.Run, w.job)
	}
	if stranded, err := w.tree.Stranded(ctx); err != nil || len(stranded) > 0 {
		return work, cmp.Or[error](err, fail.Usage("%s is inside a submodule, which a run cannot deliver", render.Few(stranded)))
	}
	return w.Snapshot(ctx, work, "By the user's hand")
}
