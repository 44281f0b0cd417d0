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
	e, err := s.Step("snapshot", func() (journal.Event, error) {
		if !w.tree.Exists() {
			if err := w.Enter(ctx, Place{Files: parent}, true); err != nil {
				return journal.Event{}, err
			}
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
			err = w.warnOfLeftOut(ctx)
		}
		return journal.Event{Type: journal.Saved, Work: &git.Merge{Snapshot: snapshot}}, err
	})
	if err != nil {
		return git.Snapshot{}, err
	}
	return e.Work.Snapshot, nil
}

// Snapshot snapshots the files, and makes them safe under the job's ref.
func (w *Workspace) Snapshot(ctx context.Context, parent git.Snapshot, message string) (git.Snapshot, error) {
	snapshot, err := w.tree.Snapshot(ctx, parent, message)
	if err != nil {
		return snapshot, err
	}
	w.at, w.known = snapshot, true
	return snapshot, w.run.Repo.SetRef(ctx, w.run.JobRef(w.job), snapshot.Commit)
}

func (w *Workspace) warnOfLeftOut(ctx context.Context) error {
	left, err := w.tree.LeftOut(ctx)
	if err != nil || len(left) == 0 {
		return err
	}
	return w.run.Say(journal.Warned, w.job, "written, but left out of the result as ignored or as brought by project.copy or setup: %s (in %s)", render.Few(left), w.Dir)
}

// Take snapshots what a person made of the work in the workspace.
func (w *Workspace) Take(ctx context.Context, work git.Snapshot) (git.Snapshot, error) {
	if !w.tree.Exists() {
		return work, fail.Usage("%s has no worktree", w.job).Hint("make it again, and mend the work there: team path %s %s", w.run.Run, w.job)
	}
	if stranded, err := w.tree.Stranded(ctx); err != nil || len(stranded) > 0 {
		return work, cmp.Or[error](err, fail.Usage("%s is inside a submodule, which a run cannot deliver", render.Few(stranded)))
	}
	return w.Snapshot(ctx, work, "By the user's hand")
}
