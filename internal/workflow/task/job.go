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
	answer     string   // the latest, of a question
	facts      []string // about its tests, for the verifier
	disputes   bool     // the executor changed nothing, and says that a finding is wrong
	doubt      string   // why a gate proves nothing about the work that passed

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

// open is the step that fixes what a job starts from.
func (e *runner) open(ctx context.Context, j *job, start func() (base git.Snapshot, work git.Merge, err error)) error {
	event, err := j.Step("opened", func() (journal.Event, error) {
		base, work, err := start()
		if err != nil {
			return journal.Event{}, err
		}
		opened := journal.Event{Type: journal.Opened, Base: &base, Work: &work}
		if len(work.Conflicts) > 0 {
			opened.Text = fmt.Sprintf("merge conflict in %s", render.Few(work.Conflicts))
		}
		return opened, e.keepWork(ctx, j.Job, work.Snapshot)
	})
	if err != nil {
		return err
	}
	j.base, j.head, j.conflicts = *event.Base, event.Work.Snapshot, *event.Work
	j.setback = setback{Conflicts: event.Work.Conflicts}
	j.briefed, j.seen = map[string]bool{}, map[string]git.Snapshot{}
	return nil
}

// keepWork points the job's ref at work. Whatever else the ref held stays safe under another name.
func (e *runner) keepWork(ctx context.Context, id journal.JobID, work git.Snapshot) error {
	if e.run.Job(id).Head.Commit != "" {
		held, err := e.run.Repo.Resolve(ctx, e.run.JobRef(id))
		if held == work {
			return nil
		} else if err == nil {
			err = e.run.Keep(ctx, "earlier/"+held.Commit[:12], held)
		}
		if err != nil {
			return err
		}
	}
	return e.run.Repo.SetRef(ctx, e.run.JobRef(id), work.Commit)
}

func asWork(s git.Snapshot) git.Merge { return git.Merge{Snapshot: s} }
