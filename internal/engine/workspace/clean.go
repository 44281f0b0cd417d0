package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
)

// Sweep is what cleaning did with one worktree.
type Sweep struct {
	Run     string `json:"run"`
	Dir     string `json:"dir"`
	Removed bool   `json:"removed"`
	// Reason says why the worktree was not removed.
	Reason string `json:"reason,omitempty"`
}

// Clean removes each of the run's worktrees whose files are safe in one of its
// refs. The refs, the branch and the journal stay, so the run can still be resumed, applied and undone.
func (pool *Pool) Clean(ctx context.Context) ([]Sweep, error) {
	spaces, err := pool.existing()
	var sweeps []Sweep
	for _, w := range spaces {
		reason, err := w.unsafe(ctx)
		if err == nil && reason == "" {
			err = w.Discard(ctx)
		}
		if err != nil {
			return sweeps, err
		}
		sweeps = append(sweeps, Sweep{Run: pool.start.Run, Dir: w.Dir, Removed: reason == "", Reason: reason})
	}
	// With no request open, the folder of requests can go: the journal and the run's briefs folder have copies.
	if len(engine.Look(pool.log, (*runstate.State).Requests)) == 0 {
		err = errors.Join(err, os.RemoveAll(filepath.Join(pool.start.Worktrees, engine.RequestFolder)))
	}
	err = errors.Join(err, pool.Project.removeStock())
	// Remove deletes the folder only if it is empty.
	_ = os.Remove(pool.start.Worktrees)
	return sweeps, err
}

// existing lists the run's worktrees that are on disk.
func (pool *Pool) existing() (spaces []*Workspace, err error) {
	entries, err := os.ReadDir(pool.start.Worktrees)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		// A name with a dot is not a worktree, but a folder of data that belongs to one.
		if !entry.IsDir() || entry.Name() == engine.RequestFolder || strings.Contains(entry.Name(), ".") {
			continue
		}
		job := journal.JobID(entry.Name())
		if entry.Name() == journal.RunWorktree {
			job = journal.Integration
		}
		spaces = append(spaces, pool.Workspace(job))
	}
	return spaces, err
}

// Discard removes the worktree, whatever it holds. If it was the run's last, the folder of worktrees is removed
// too.
func (w *Workspace) Discard(ctx context.Context) error {
	err := w.remove(ctx)
	_ = os.Remove(w.start.Worktrees) // it goes only when empty
	return err
}

func (w *Workspace) remove(ctx context.Context) error {
	return errors.Join(w.tree.Remove(ctx), w.forgetBuild(), os.RemoveAll(w.scratch()), os.RemoveAll(w.reportsDir()), os.RemoveAll(lentMark(w.Dir)))
}

// holdsNoWork reports whether the worktree of this name is one in which only the engine's commands run.
func holdsNoWork(name string) bool {
	prefixes := []string{checkPrefix, labPrefix, "_repro-", "_find", "_discover", "_part", "_branch", "_spare"}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// unsafe says what removing the worktree would lose, or "" for nothing.
func (w *Workspace) unsafe(ctx context.Context) (string, error) {
	if !w.tree.Exists() || holdsNoWork(filepath.Base(w.Dir)) {
		return "", nil
	}
	if unsaved, err := w.tree.Unsaved(); err != nil || len(unsaved) > 0 {
		const tooMuch = "it has the only copy of %s, which was too much for git; copy that to your files, or delete it"
		return fmt.Sprintf(tooMuch, render.Few(unsaved)), err
	}
	if stranded, err := w.tree.Stranded(ctx); err != nil || len(stranded) > 0 {
		return "it has edits inside a submodule", err
	}
	if _, safe, err := w.inspect(ctx, w.start.Base); err != nil || !safe {
		return "it has changes that no ref holds", err
	}
	return "", nil
}
