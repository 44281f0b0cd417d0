package workspace

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"agent-team/internal/engine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
)

// Workspace is one of a run's worktrees. It keeps one path for life, and is made when first needed.
// One goroutine uses it at a time.
type Workspace struct {
	Dir string

	run     *engine.Run
	pool    *Pool
	project *Project
	job     journal.JobID
	tree    *git.Worktree

	at    git.Snapshot // what its files are; zero when they may be anything
	head  string
	known bool // this engine has seen it, so that whatever differs in it is a gate's or a judge's

	last      git.Snapshot // what it was last put at, or was last seen to hold
	displaced git.Snapshot // what an earlier engine left in it, until a worker goes on with that or begins afresh

	readying sync.Mutex // held while a command's files are written, since a merge's commands run at once

	trial            *[]roster.Command // a setup that is being tried, in place of the project's
	early            bool              // nothing waits for it, so a failure in it is neither tried again nor reported
	pristine         bool              // nothing but its setup has run since it was scrubbed
	installedForWork bool              // it serves for checks, and has had the installs of some work's manifests
	installs         bool              // run the installs that a copy of the owner's folder would stand in for
}

// Place is what a workspace must hold for a step.
type Place struct {
	Files git.Snapshot
	Base  git.Snapshot // its HEAD, so that a member's git diff shows the work so far; Files when zero
	Built bool         // with the project's copied files and setup
	For   []string     // files whose scoped setup it needs, besides those that differ from Base

	Probe     bool // the files are the work with a part altered, so what is installed for the work stays
	ExpectRed bool // they are meant to fail, so a failure is neither tried again nor explained
}

// Exists reports whether the worktree has been made.
func (w *Workspace) Exists() bool { return w.tree.Exists() }

// At is the files that the worktree is known to hold, or zero.
func (w *Workspace) At() git.Snapshot { return w.at }

// Job is whose worktree it is.
func (w *Workspace) Job() journal.JobID { return w.job }

// EnterToWork readies the workspace for a worker. With goesOn, the partial work of the one before is there.
func (w *Workspace) EnterToWork(ctx context.Context, p Place, goesOn bool) error {
	defer func() { w.displaced = git.Snapshot{} }()
	p.Base = cmp.Or(p.Base, p.Files)
	switch {
	case !goesOn:
	case w.displaced.Commit != "":
		p.Files = w.displaced
	case w.tree.Exists():
		w.known = true
		return nil
	default: // it was cleaned away, which it is only with its partial work in the ref
		if partial, err := w.run.Repo.Resolve(ctx, w.run.JobRef(w.job)); err == nil {
			p.Files = partial
		}
	}
	return w.Enter(ctx, p)
}

// Enter puts the workspace at the place.
func (w *Workspace) Enter(ctx context.Context, p Place) error {
	p.Base = cmp.Or(p.Base, p.Files)
	if err := w.put(ctx, p); err != nil {
		return fmt.Errorf("prepare the worktree %s: %w", w.Dir, err)
	}
	if p.Built {
		return w.build(ctx, p)
	}
	return nil
}

func (w *Workspace) put(ctx context.Context, p Place) error {
	lent := w.isLent()
	if w.at.Tree == p.Files.Tree && w.head == p.Base.Commit && !lent {
		return nil
	}
	if !w.known && !w.tree.Exists() {
		if err := w.forgetBuild(); err != nil {
			return err
		}
		if err := w.pool.ahead.create(ctx, w, p.Files.Commit); err != nil {
			return err
		}
		w.at, w.last, w.head, w.known = p.Files, p.Files, p.Files.Commit, true
		return w.put(ctx, p)
	}
	if !w.known || lent {
		if err := w.rescue(ctx, cmp.Or(w.last, p.Files)); err != nil {
			return err
		}
	}
	w.Touch()
	if err := w.tree.Reset(ctx, p.Files.Commit, p.Base.Commit); err != nil {
		return err
	}
	w.at, w.last, w.head, w.known = p.Files, p.Files, p.Base.Commit, true
	return nil
}

// Touch notes that something is about to run in the workspace.
func (w *Workspace) Touch() { w.at, w.pristine = git.Snapshot{}, false }

// Remake brings back a worktree that was cleaned away, with the job's latest files.
func (w *Workspace) Remake(ctx context.Context) error {
	job := w.run.Job(w.job)
	return UnlessBroken(w.EnterToWork(ctx, Place{Files: job.Head, Base: job.Base, Built: true}, true))
}
