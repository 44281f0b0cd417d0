package task

import (
	"context"
	"fmt"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
)

// opener decides and records which files each job starts from. It makes sure that the job's earlier work is not
// lost.
type opener struct {
	log    *engine.Journal
	start  *journal.Start
	repo   *git.Repo
	refs   engine.Refs
	agreed *agreement
}

// carry applies the changes that a job made earlier, if there are any, to its new base.
func (op *opener) carry(ctx context.Context, earlier runstate.Job, base git.Snapshot) (git.Merge, error) {
	switch {
	case earlier.Head.Tree == earlier.Base.Tree:
		return git.Merge{Snapshot: base}, nil
	case earlier.Base == base:
		return git.Merge{Snapshot: earlier.Head}, nil
	}
	return op.repo.Replay(ctx, base.Commit, earlier.Base.Commit, earlier.Head.Commit)
}

// open is the step that records the files which a job starts from, as start computes them. The job's scope must
// include everything that start depends on, since a resume in the same scope reuses the record.
func (op *opener) open(ctx context.Context, j *job, start func() (opening, error)) error {
	opened, err := engine.Step[opening]{
		Name: "opened",
		Do: func(engine.Scope) (journal.Event, error) {
			o, err := start()
			if err != nil {
				return journal.Event{}, err
			}
			event := journal.Event{Type: journal.Opened, Base: &o.base, Work: &o.work, MergeFix: o.mergeFix}
			if len(o.work.Conflicts) > 0 {
				event.Text = fmt.Sprintf("merge conflict in %s", render.Few(o.work.Conflicts))
			}
			return event, op.keepWork(ctx, j.Job, o.work.Snapshot)
		},
		Result: func(event journal.Event) opening { return opening{*event.Base, *event.Work, event.MergeFix} },
	}.Take(j.Scope)
	if err != nil {
		return err
	}
	j.base, j.head, j.conflicts = opened.base, opened.work.Snapshot, opened.work
	if opened.mergeFix != nil {
		j.mergeFix = *opened.mergeFix
	}
	j.setback = setback{Conflicts: opened.work.Conflicts}
	j.briefed, j.seen = map[string]bool{}, map[string]git.Snapshot{}
	return nil
}

// savePartial records what an interrupted executor left unfinished as the job's work, so that the next attempt
// starts from it. It does so only after the job has been reopened: a plain resume continues the interrupted call.
func (op *opener) savePartial(ctx context.Context, id journal.JobID, space *workspace.Workspace) error {
	now := op.log.Job(id)
	if !now.Unsaved || now.Round == now.Opened {
		return nil
	}
	var partial git.Snapshot
	var err error
	// The final merge shares its worktree with the planner, who may have used it since. So its work is read from
	// the job's git ref, as is that of a job whose worktree is gone.
	if id == journal.Integration || !space.Exists() {
		partial, err = op.repo.Resolve(ctx, op.start.JobRef(id))
	} else {
		partial, err = space.Snapshot(ctx, now.Head, "Partial work of "+now.Executor)
	}
	if err != nil {
		return err
	}
	saved := journal.Event{Type: journal.Saved, Job: id, Work: new(asWork(partial))}
	if partial.Tree != now.Head.Tree {
		saved.Text = "the partial work of " + now.Executor + " is carried forward"
		if _, planned := op.agreed.plan.Subtask(id.Subtask()); !planned && id != journal.Integration {
			saved.Text = "the new plan drops it; the partial work of " + now.Executor + " is kept in " + op.start.JobRef(id)
		}
	}
	_, err = op.log.Append(saved)
	return err
}

// keepWork points the job's git ref at work. If the ref held another commit, that one is kept under a new ref.
func (op *opener) keepWork(ctx context.Context, id journal.JobID, work git.Snapshot) error {
	if op.log.Job(id).Head.Commit != "" {
		held, err := op.repo.Resolve(ctx, op.start.JobRef(id))
		if held == work {
			return nil
		} else if err == nil {
			err = op.refs.Keep(ctx, earlierName(held), held)
		}
		if err != nil {
			return err
		}
	}
	return op.repo.SetRef(ctx, op.start.JobRef(id), work.Commit)
}

// opening is what a job starts from.
type opening struct {
	base git.Snapshot
	// work is the job's starting files: base, with any earlier work of the job applied to it.
	work git.Merge
	// mergeFix says what became of the fixes to an earlier merge. It is nil if there were none.
	mergeFix *journal.MergeFix
}

func asWork(s git.Snapshot) git.Merge { return git.Merge{Snapshot: s} }

// earlierName returns the name of the git ref that keeps work which a job has replaced or discarded.
func earlierName(work git.Snapshot) string { return "earlier/" + work.Commit[:12] }
