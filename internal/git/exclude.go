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
	"time"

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
// tracked files, and keeps every other file that is there now out of all later
// snapshots, even if the member changes the ignore rules. A file that is added
// beside them later is work, unless its folder is ignored or belongs to a tool.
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
	if err == nil {
		added, err = w.itemize(ctx, added)
	}
	if err != nil {
		return err
	}
	return errors.Join(store.Write(w.excludedFile(), []byte(strings.Join(slices.Concat(kept, added), "\x00"))), w.markClean())
}

// itemize replaces each folder in which a member may put work by the files that it holds now.
func (w *Worktree) itemize(ctx context.Context, names []string) (items []string, err error) {
	for len(names) > 0 { // a level at a time, so that git is asked once for each
		var folders []string
		for _, name := range names {
			if dir := filepath.Join(w.Dir, name); isDir(dir) && !ownedByTool(dir) && !exists(filepath.Join(dir, ".git")) {
				folders = append(folders, name)
			}
		}
		if folders, err = w.files.notIgnored(ctx, folders); err != nil {
			return nil, err
		}
		opened := newPathSet(folders)
		items = append(items, slices.DeleteFunc(names, func(name string) bool { return opened.members[name] })...)
		names = nil
		for _, folder := range folders {
			inside, err := children(w.Dir, folder)
			if err != nil {
				return nil, err
			}
			if len(inside) == 0 {
				items = append(items, folder+"/.") // covers no file, and keeps a reset from removing the folder
			}
			names = append(names, inside...)
		}
	}
	return items, nil
}

// cleanFile was last written when the engine last put the files in order. What is newer is a member's.
func (w *Worktree) cleanFile() string { return filepath.Join(w.state, "clean") }

func (w *Worktree) markClean() error { return os.WriteFile(w.cleanFile(), []byte("\n"), 0o600) }

// LeftOut is for after a Snapshot. It lists what was written since the last Reset or Exclude and is
// not in that snapshot, because it is ignored, excluded or taken for an agent hook's state. A folder
// stands for several files in it. What is routine is not looked at, nor is an ignored folder that
// belongs to a tool: every build writes there.
func (w *Worktree) LeftOut(ctx context.Context) ([]string, error) {
	clean, err := os.Stat(w.cleanFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	names, err := w.files.untracked(ctx, "--directory")
	if err == nil {
		names, err = newPathSet([]string{runDir}).outside(w.Dir, names)
	}
	if err != nil || len(names) == 0 {
		return nil, err
	}
	s, err := w.sieve(ctx)
	if err != nil {
		return nil, err
	}
	var left, tools []string
	for _, name := range names {
		written := w.writtenSince(clean.ModTime(), name, s, func(dir string) bool {
			skip := ownedByTool(filepath.Join(w.Dir, dir))
			if skip {
				tools = append(tools, dir)
			}
			return skip
		})
		if len(written) > 1 {
			written = []string{name + "/"}
		}
		left = append(left, written...)
	}
	tools, err = w.files.notIgnored(ctx, tools)
	for _, dir := range tools {
		if len(w.writtenSince(clean.ModTime(), dir, s, func(string) bool { return false })) > 0 {
			left = append(left, dir+"/")
		}
	}
	slices.Sort(left)
	return left, err
}

// writtenSince returns the files at or below name that are newer than t and not routine, and stops at the second.
func (w *Worktree) writtenSince(t time.Time, name string, s sieve, skip func(dir string) bool) (written []string) {
	_ = filepath.WalkDir(filepath.Join(w.Dir, name), func(file string, d fs.DirEntry, err error) error {
		file = strings.TrimPrefix(file, w.Dir+"/")
		switch {
		case err != nil: // the rest is still worth a look
		case d.IsDir() && (s.isRoutine(file) || skip(file)):
			return fs.SkipDir
		case storable(d.Type()):
			if info, err := d.Info(); err == nil && info.ModTime().After(t) && !s.isRoutine(file) {
				written = append(written, file)
			}
		}
		if len(written) > 1 {
			return fs.SkipAll
		}
		return nil
	})
	return written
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
