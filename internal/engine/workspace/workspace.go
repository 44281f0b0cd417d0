package workspace

import (
	"context"
	"fmt"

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

	trial    *[]roster.Command // a setup that is being tried, in place of the project's
	installs bool              // run the installs that a copy of the owner's folder would stand in for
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

// Enter puts the workspace at the place. With goesOn, partial work that is there stays.
func (w *Workspace) Enter(ctx context.Context, p Place, goesOn bool) error {
	if p.Base.Commit == "" {
		p.Base = p.Files
	}
	if goesOn && w.tree.Exists() {
		w.known = true
		return nil
	}
	if goesOn { // it was cleaned away, which it is only with its partial work in the ref
		if partial, err := w.run.Repo.Resolve(ctx, w.run.JobRef(w.job)); err == nil {
			p.Files = partial
		}
	}
	if err := w.put(ctx, p); err != nil {
		return fmt.Errorf("prepare the worktree %s: %w", w.Dir, err)
	}
	if p.Built {
		return w.build(ctx, p)
	}
	return nil
}

func (w *Workspace) put(ctx context.Context, p Place) error {
	if w.at.Tree == p.Files.Tree && w.head == p.Base.Commit {
		return nil
	}
	if !w.known && !w.tree.Exists() {
		if err := w.forgetBuild(); err != nil {
			return err
		}
		if err := w.pool.ahead.create(ctx, w, p.Files.Commit); err != nil {
			return err
		}
		w.at, w.head, w.known = p.Files, p.Files.Commit, true
		return w.put(ctx, p)
	}
	if !w.known {
		if err := w.rescue(ctx, p.Files); err != nil {
			return err
		}
	}
	w.Touch()
	if err := w.tree.Reset(ctx, p.Files.Commit, p.Base.Commit); err != nil {
		return err
	}
	w.at, w.head, w.known = p.Files, p.Base.Commit, true
	return nil
}

// rescue keeps what a person may have edited while no engine ran, before it is overwritten.
func (w *Workspace) rescue(ctx context.Context, want git.Snapshot) error {
	found, safe, err := w.inspect(ctx, want)
	if err != nil || safe {
		return err
	}
	name := "kept/" + found.Tree[:12]
	if err := w.run.Keep(ctx, name, found); err != nil {
		return err
	}
	return w.run.Say(journal.Warned, w.job, "the worktree held changes that are in no snapshot; they are kept in %s", w.run.Ref(name))
}

// inspect snapshots the files as they are, and reports whether one of the run's refs holds exactly those.
func (w *Workspace) inspect(ctx context.Context, likely git.Snapshot) (found git.Snapshot, safe bool, err error) {
	repo := w.run.Repo
	if found, err = w.tree.Snapshot(ctx, likely, "Found in the worktree"); err != nil || found.Tree == likely.Tree {
		return found, true, err
	}
	refs, err := repo.Refs(ctx, w.run.Ref(""))
	for _, commit := range refs {
		if tip, err := repo.Resolve(ctx, commit); err != nil || tip.Tree == found.Tree {
			return found, true, err
		}
	}
	return found, false, err
}

// Touch notes that something is about to run in the workspace.
func (w *Workspace) Touch() { w.at = git.Snapshot{} }

// Remake brings back a worktree that was cleaned away, with the job's latest files.
func (w *Workspace) Remake(ctx context.Context) error {
	job := w.run.Job(w.job)
	return UnlessBroken(w.Enter(ctx, Place{Files: job.Head, Base: job.Base, Built: true}, true))
}
