package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"agent-team/internal/engine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
)

// Workspace is one of a run's worktrees. It keeps one path for life, and is made when first needed.
// One goroutine uses it at a time.
type Workspace struct {
	Dir string

	log     *engine.Journal
	start   *journal.Start
	repo    *git.Repo
	refs    engine.Refs
	team    *roster.Roster
	world   engine.World
	hold    *os.File
	pool    *Pool
	project *Project
	job     journal.JobID
	tree    *git.Worktree

	at    git.Snapshot // what its files are; zero when they may be anything
	head  string
	known bool // this engine has seen it, so that whatever differs in it is a gate's or a judge's

	last      git.Snapshot // what it was last put at, or was last seen to hold
	displaced git.Snapshot // what an earlier engine left in it, until a worker goes on with that or begins afresh

	isCheckout bool // it serves as a Checkout
	installs   bool // run the installs that a copy of the owner's folder would stand in for
}

// Place is what a workspace must hold for a step.
type Place struct {
	Files git.Snapshot
	Base  git.Snapshot // its HEAD, so that a member's git diff shows the work so far; Files when zero
	Built bool         // with the project's copied files and setup
	Setup *Setup       // what builds it; nil for the setup that its job's work calls for

	Probe     bool // the files are the work with a part altered, so what is installed for the work stays
	ExpectRed bool // they are meant to fail, so a failure is neither tried again nor explained
}

// Setup is the commands that make a worktree able to build.
type Setup struct {
	Commands []string
	Trial    bool // they are only being tried, so a failure is an answer and stops nothing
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
	default: // team clean removed the worktree, and does that only when the job's ref holds the partial work
		if partial, err := w.repo.Resolve(ctx, w.start.JobRef(w.job)); err == nil {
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
	w.ForgetIfGone()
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
func (w *Workspace) Touch() { w.at = git.Snapshot{} }

// Remake brings back a worktree that was cleaned away, with the job's latest files.
func (w *Workspace) Remake(ctx context.Context) error {
	job := w.log.Job(w.job)
	return UnlessBroken(w.EnterToWork(ctx, Place{Files: job.Head, Base: job.Base, Built: true}, true))
}
