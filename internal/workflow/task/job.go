package task

import (
	"context"
	"fmt"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
)

// job is one line of work on its way to a verdict: a subtask, or a reconciliation.
// Its fields follow from the steps so far, so a resume builds it again.
type job struct {
	engine.Scope
	step      journal.Step // StepExecute or StepReconcile
	space     *workspace.Workspace
	slot      *slot // nil where nothing else runs
	gates     []string
	tolerated []string // gates that were red before the run
	clean     bool     // the gates need a clean checkout

	subtask plan.Subtask   // of an execution
	parts   []plan.Subtask // of a reconciliation: those whose work was merged

	base, head git.Snapshot
	conflicts  git.Merge // what the starting point had
	tries      int
	setback    setback
	answer     string        // the latest, of a question
	facts      []string      // about its tests, for the verifier
	disputes   bool          // the executor changed nothing, and says that a finding is wrong
	gate       *journal.Gate // the latest
	mend       journal.Mend  // of a merge

	verifier string                  // who gave the last verdict
	briefed  map[string]bool         // executors that have had the whole brief
	seen     map[string]git.Snapshot // what each verifier last judged
}

func (j *job) place() workspace.Place { return workspace.Place{Files: j.head, Base: j.base} }

// carry lays a job's earlier work, if it has any, on its new base.
func (e *runner) carry(ctx context.Context, earlier runstate.Job, base git.Snapshot) (git.Merge, error) {
	switch {
	case earlier.Head.Tree == earlier.Base.Tree:
		return git.Merge{Snapshot: base}, nil
	case earlier.Base == base:
		return git.Merge{Snapshot: earlier.Head}, nil
	}
	return e.run.Repo.Replay(ctx, base.Commit, earlier.Base.Commit, earlier.Head.Commit)
}

// opening is what a job starts from.
type opening struct {
	base git.Snapshot
	work git.Merge     // laid on base
	mend *journal.Mend // of a merge that was mended before
}

// open is the step that fixes what a job starts from. The job's scope names what that depends on.
func (e *runner) open(ctx context.Context, j *job, start func() (opening, error)) error {
	opened, err := engine.Step[opening]{
		Name: "opened",
		Do: func(engine.Scope) (journal.Event, error) {
			o, err := start()
			if err != nil {
				return journal.Event{}, err
			}
			event := journal.Event{Type: journal.Opened, Base: &o.base, Work: &o.work, Mend: o.mend}
			if len(o.work.Conflicts) > 0 {
				event.Text = fmt.Sprintf("merge conflict in %s", render.Few(o.work.Conflicts))
			}
			return event, e.keepWork(ctx, j.Job, o.work.Snapshot)
		},
		Result: func(event journal.Event) opening { return opening{*event.Base, *event.Work, event.Mend} },
	}.Take(j.Scope)
	if err != nil {
		return err
	}
	j.base, j.head, j.conflicts = opened.base, opened.work.Snapshot, opened.work
	if opened.mend != nil {
		j.mend = *opened.mend
	}
	j.setback = setback{Conflicts: opened.work.Conflicts}
	j.briefed, j.seen = map[string]bool{}, map[string]git.Snapshot{}
	return nil
}

// savePartial makes what a worker left unfinished the job's work, once a person has begun a new round, so that it is carried forward.
func (e *runner) savePartial(ctx context.Context, id journal.JobID, space *workspace.Workspace) error {
	now := e.run.Job(id)
	if !now.Unsaved || now.Round == now.Opened {
		return nil
	}
	var partial git.Snapshot
	var err error
	if id == journal.Integration || !space.Exists() { // the run's own worktree may have served a planner since
		partial, err = e.run.Repo.Resolve(ctx, e.run.JobRef(id))
	} else {
		partial, err = space.Snapshot(ctx, now.Head, "Partial work of "+now.Executor)
	}
	if err != nil {
		return err
	}
	saved := journal.Event{Type: journal.Saved, Job: id, Work: new(asWork(partial))}
	if partial.Tree != now.Head.Tree {
		saved.Text = "the partial work of " + now.Executor + " is carried forward"
	}
	_, err = e.run.Append(saved)
	return err
}

// keepWork points the job's ref at work. Whatever else the ref held stays safe under another name.
func (e *runner) keepWork(ctx context.Context, id journal.JobID, work git.Snapshot) error {
	if e.run.Job(id).Head.Commit != "" {
		held, err := e.run.Repo.Resolve(ctx, e.run.JobRef(id))
		if held == work {
			return nil
		} else if err == nil {
			err = e.run.Keep(ctx, earlierName(held), held)
		}
		if err != nil {
			return err
		}
	}
	return e.run.Repo.SetRef(ctx, e.run.JobRef(id), work.Commit)
}

func asWork(s git.Snapshot) git.Merge { return git.Merge{Snapshot: s} }

// earlierName is the name of the ref that holds work which a job has put behind it.
func earlierName(work git.Snapshot) string { return "earlier/" + work.Commit[:12] }
