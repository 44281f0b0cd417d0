package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
)

// Workspace is one of a run's worktrees. It keeps one path for life, and is made when first needed.
// One goroutine uses it at a time.
type Workspace struct {
	Dir string

	run  *Run
	job  journal.JobID
	tree *git.Worktree

	at    git.Snapshot // what its files are; zero when they may be anything
	head  string
	known bool // this engine has seen it, so that whatever differs in it is a gate's or a judge's
}

// Place is what a workspace must hold for a step.
type Place struct {
	Files git.Snapshot
	Base  git.Snapshot // its HEAD, so that a member's git diff shows the work so far; Files when zero
	Built bool         // with the project's copied files and setup
	For   []string     // files whose scoped setup it needs, besides those that differ from Base
}

// handFolder holds a call's documents inside a worktree. It is never part of a snapshot.
const handFolder = ".team/run"

// HandPath is where a member finds a file of its Brief, relative to its directory.
func HandPath(name string) string { return path.Join(handFolder, name) }

// Workspace returns the worktree of the job's subtask. Jobs of no subtask share the run's own.
func (r *Run) Workspace(job journal.JobID) *Workspace {
	tree := r.Repo.Worktree(r.Worktree(job))
	return &Workspace{Dir: tree.Dir, run: r, job: job, tree: tree}
}

// enter puts the workspace at the place. With goesOn, partial work that is there stays.
func (w *Workspace) enter(ctx context.Context, p Place, goesOn bool) error {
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
		if err := w.run.ahead.create(ctx, w, p.Files.Commit); err != nil {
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
	w.touch()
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

// edits lists the files in which the workspace differs from the place, after a call that was only to read it.
func (w *Workspace) edits(ctx context.Context, p Place) ([]string, error) {
	if !w.tree.Exists() {
		return nil, nil
	}
	found, err := w.tree.Snapshot(ctx, p.Files, "Found in the worktree")
	if err != nil || found.Tree == p.Files.Tree {
		if err == nil {
			w.at, w.known = found, true
		}
		return nil, err
	}
	return w.run.Changed(ctx, p.Files, found)
}

// touch notes that something is about to run in the workspace.
func (w *Workspace) touch() { w.at = git.Snapshot{} }

// save snapshots the files, and makes them safe under the job's ref.
func (w *Workspace) save(ctx context.Context, parent git.Snapshot, message string) (git.Snapshot, error) {
	snapshot, err := w.tree.Snapshot(ctx, parent, message)
	if err != nil {
		return snapshot, err
	}
	w.at, w.known = snapshot, true
	return snapshot, w.run.Repo.SetRef(ctx, w.run.JobRef(w.job), snapshot.Commit)
}

// Take snapshots what a person made of the work in the workspace.
func (w *Workspace) Take(ctx context.Context, work git.Snapshot) (git.Snapshot, error) {
	if !w.tree.Exists() {
		return work, fail.Usage("%s has no worktree", w.job).Hint("make it again, and mend the work there: team path %s %s", w.run.Run, w.job)
	}
	if stranded, err := w.tree.Stranded(ctx); err != nil || len(stranded) > 0 {
		return work, cmp.Or[error](err, fail.Usage("%s is inside a submodule, which a run cannot deliver", render.Few(stranded)))
	}
	return w.save(ctx, work, "By the user's hand")
}

// Remake brings back a worktree that was cleaned away, with the job's latest files.
func (w *Workspace) Remake(ctx context.Context) error {
	job := w.run.Job(w.job)
	return w.enter(ctx, Place{Files: job.Head, Base: job.Base, Built: true}, true)
}

// Restore puts the workspace back after a judge or a gate has used it.
func (w *Workspace) Restore(ctx context.Context, p Place) error {
	if !w.known || w.at.Tree == p.Files.Tree {
		return nil
	}
	p.Built = false
	return w.enter(ctx, p, false)
}

// Save is the step that snapshots a worker's files after its call.
func (s Scope) Save(ctx context.Context, w *Workspace, parent git.Snapshot, message string) (git.Snapshot, error) {
	e, err := s.Step("snapshot", func() (journal.Event, error) {
		if !w.tree.Exists() {
			if err := w.enter(ctx, Place{Files: parent}, true); err != nil {
				return journal.Event{}, err
			}
		}
		snapshot, err := w.save(ctx, parent, message)
		if err != nil {
			return journal.Event{}, err
		}
		stranded, err := w.tree.Stranded(ctx)
		if err == nil && len(stranded) > 0 {
			err = Halted(journal.Stopped, "the work changes %s, inside a submodule, which a run cannot deliver", strings.Join(stranded, ", ")).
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

func (w *Workspace) warnOfLeftOut(ctx context.Context) error {
	left, err := w.tree.LeftOut(ctx)
	if err != nil || len(left) == 0 {
		return err
	}
	return w.run.Say(journal.Warned, w.job, "written, but left out of the result as ignored or as brought by project.copy or setup: %s (in %s)", render.Few(left), w.Dir)
}

// hand writes a brief's files. A member may have left links there, so nothing is written through one.
func (w *Workspace) hand(files map[string]string) error {
	if len(files) == 0 {
		return nil
	}
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if info, err := root.Lstat(filepath.Dir(handFolder)); err == nil && !info.IsDir() {
		return fmt.Errorf("%s in %s is not a folder, and a run needs it to be one", filepath.Dir(handFolder), w.Dir)
	}
	if info, err := root.Lstat(handFolder); err == nil && !info.IsDir() {
		if err := root.Remove(handFolder); err != nil {
			return err
		}
	}
	write := func(name, text string) error {
		name = HandPath(name)
		if err := root.RemoveAll(name); err != nil {
			return err
		}
		return errors.Join(root.MkdirAll(filepath.Dir(name), 0o700), root.WriteFile(name, []byte(text), 0o600))
	}
	err = write(".gitignore", "*\n") // keeps the folder out of a member's own git status
	for name, text := range files {
		err = errors.Join(err, write(name, text))
	}
	return err
}
