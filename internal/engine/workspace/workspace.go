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

// Workspace is one of a run's worktrees. Its path never changes, and it is created when first needed. One goroutine
// uses it at a time.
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

	// at is the snapshot that the worktree's files match. It is zero if they may have changed.
	at   git.Snapshot
	head string
	// known says that this process has already used the worktree. Changes in it are then assumed to come from the
	// run's own commands or members, and are overwritten without being saved.
	known bool

	// last is the snapshot that the worktree most recently matched. Unlike at, Touch does not clear it.
	last git.Snapshot
	// displaced is what an earlier engine left in the worktree, if this one has overwritten that. A worker that
	// continues an interrupted call gets it back.
	displaced git.Snapshot

	// isCheckout says that the worktree serves as a Checkout.
	isCheckout bool
	// installs runs the package installs, even where a copy of the user's installed packages would normally replace
	// them.
	installs bool
}

// Place describes the state that a worktree must be in for a step: which files it holds, and how it is set up. It
// is not a directory. Workspace.Enter brings a worktree into that state.
type Place struct {
	Files git.Snapshot
	// Base becomes the worktree's HEAD, so that a member's git diff shows the work so far. If it is zero, Files is
	// used.
	Base git.Snapshot
	// Built says that the user's ignored files are copied in, and the project's setup is run.
	Built bool
	// Setup names the setup commands. If it is nil, they are those that the job's work needs.
	Setup *Setup

	// Probe says that Files is the work with a part altered for a test. Packages are not installed again for it.
	Probe bool
	// ExpectRed says that a failure of the setup is expected, so it is neither retried nor diagnosed.
	ExpectRed bool
}

// Setup is the commands that make a worktree able to build.
type Setup struct {
	Commands []string
	// Trial says that the commands are only being tried out, so a failure is reported and does not stop the run.
	Trial bool
}

// Exists reports whether the worktree has been made.
func (w *Workspace) Exists() bool { return w.tree.Exists() }

// At is the files that the worktree is known to hold, or zero.
func (w *Workspace) At() git.Snapshot { return w.at }

// Job returns the job that the worktree is used for.
func (w *Workspace) Job() journal.JobID { return w.job }

// EnterToWork prepares the worktree for a worker. With goesOn, the worktree keeps or gets back the partial work of
// an interrupted call, instead of being reset to the files of p.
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
	// The worktree is gone, so team clean has removed it. It does that only when the job's ref holds the partial
	// work.
	default:
		if partial, err := w.repo.Resolve(ctx, w.start.JobRef(w.job)); err == nil {
			p.Files = partial
		}
	}
	return w.Enter(ctx, p)
}

// Enter makes the worktree hold the files of p, and runs its setup if p asks for that.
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

// Touch notes that something is about to run in the worktree, so that its files are no longer known to match a
// snapshot.
func (w *Workspace) Touch() { w.at = git.Snapshot{} }

// Remake brings back a worktree that was cleaned away, with the job's latest files.
func (w *Workspace) Remake(ctx context.Context) error {
	job := w.log.Job(w.job)
	return UnlessBroken(w.EnterToWork(ctx, Place{Files: job.Head, Base: job.Base, Built: true}, true))
}
