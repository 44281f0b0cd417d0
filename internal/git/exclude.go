package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/store"
)

// runDir is where the engine leaves a member's briefing. It is never part of a result.
const runDir = ".team/run"

// excludedFile lists the excluded paths, separated by NULs.
func (w *Worktree) excludedFile() string { return filepath.Join(w.state, "excluded") }

// kept returns the paths that no snapshot takes and no reset removes.
func (w *Worktree) kept() ([]string, error) {
	data, err := os.ReadFile(w.excludedFile())
	if errors.Is(err, fs.ErrNotExist) {
		return []string{runDir}, nil
	}
	return strings.Split(string(data), "\x00"), err
}

// Exclude is for after the project's setup has run on commit. It puts back the
// tracked files, and keeps every other file and folder that is there now out of
// all later snapshots, even if the member changes the ignore rules.
func (w *Worktree) Exclude(ctx context.Context, commit string) error {
	if err := w.persist(ctx, func() error { return w.exclude(ctx, commit) }); err != nil {
		return fmt.Errorf("set aside what setup left in %q: %w", w.Dir, err)
	}
	return nil
}

func (w *Worktree) exclude(ctx context.Context, commit string) error {
	kept, err := w.kept()
	if err != nil {
		return err
	}
	if err := w.files.restore(ctx, commit); err != nil {
		return err
	}
	err = w.eachSubmodule(ctx, func(s submodule) error {
		if !s.filled() {
			return nil
		}
		return s.restore(ctx, s.commit)
	})
	if err != nil {
		return err
	}
	added, err := w.untracked(ctx, kept)
	if err != nil {
		return err
	}
	return store.Write(w.excludedFile(), []byte(strings.Join(slices.Concat(kept, added), "\x00")))
}

// Scrub removes every untracked file, ignored and excluded ones too, but not
// .team/run/. Tracked files stay as they are, and excluded paths stay excluded.
func (w *Worktree) Scrub(ctx context.Context) error {
	// Without the index every file would count as untracked.
	if !w.Exists() || !exists(w.files.index) {
		return fmt.Errorf("scrub worktree %q: %w", w.Dir, fs.ErrNotExist)
	}
	names, err := w.untracked(ctx, []string{runDir})
	if err == nil && removeEach(w.Dir, names) != nil {
		makeWritable(w.Dir)
		err = removeEach(w.Dir, names)
	}
	if err != nil {
		return fmt.Errorf("scrub worktree %q: %w", w.Dir, err)
	}
	return nil
}

// untracked lists, ignored or not and in submodules too, the untracked files and folders that hold nothing of keep.
func (w *Worktree) untracked(ctx context.Context, keep []string) ([]string, error) {
	names, err := w.files.untracked(ctx, "--directory")
	if err != nil {
		return nil, err
	}
	err = w.eachSubmodule(ctx, func(s submodule) (err error) {
		var inside []string
		if s.filled() {
			inside, err = s.untracked(ctx, "--directory")
		} else if s.present {
			inside, err = children(s.dir, ".")
		}
		for _, name := range inside {
			names = append(names, path.Join(s.path, name))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return newPathSet(keep).outside(w.Dir, names)
}
