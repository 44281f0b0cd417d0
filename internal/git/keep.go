package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/store"
)

// Tips returns those of the commits that none of the others descends from, in their order.
func (r *Repo) Tips(ctx context.Context, commits []string) ([]string, error) {
	out, err := r.git.run(ctx, append([]string{"merge-base", "--independent", "--end-of-options"}, commits...)...)
	if err != nil {
		return nil, fmt.Errorf("compare commits: %w", err)
	}
	tips := strings.Fields(out)
	return slices.DeleteFunc(slices.Clone(commits), func(commit string) bool { return !slices.Contains(tips, commit) }), nil
}

// TreesOfRefs returns the tree of each ref that begins with prefix.
func (r *Repo) TreesOfRefs(ctx context.Context, prefix string) ([]string, error) {
	out, err := r.listRefs(ctx, "%(tree)", prefix)
	if err != nil {
		return nil, fmt.Errorf("list %q: %w", prefix, err)
	}
	return strings.Fields(out), nil
}

// ErrTooMuch is the error for files that would bloat the user's repository, as a build's output does.
var ErrTooMuch = errors.New("too much to keep in git")

const (
	mostKeptFiles = 500
	mostKeptBytes = 20 << 20
)

// unsavedFile lists the paths that NoteUnsaved was given, separated by NULs.
func (w *Worktree) unsavedFile() string { return filepath.Join(w.state, "unsaved") }

func (w *Worktree) notedUnsaved() ([]string, error) {
	data, err := os.ReadFile(w.unsavedFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return strings.Split(string(data), "\x00"), err
}

// NoteUnsaved records that a member wrote these files and folders, and that no snapshot has them.
func (w *Worktree) NoteUnsaved(paths []string) error {
	noted, err := w.notedUnsaved()
	if err != nil {
		return err
	}
	noted = append(noted, paths...)
	slices.Sort(noted)
	return store.Write(w.unsavedFile(), []byte(strings.Join(slices.Compact(noted), "\x00")))
}

// Unsaved returns those of the noted paths that still hold a file which the user's checkout does not have too.
func (w *Worktree) Unsaved() ([]string, error) {
	noted, err := w.notedUnsaved()
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(noted, func(name string) bool {
		if !exists(filepath.Join(w.Dir, name)) {
			return true
		}
		files, err := filesIn(w.Dir, name)
		return err == nil && !slices.ContainsFunc(files, w.hasOnlyCopy)
	}), nil
}

// hasOnlyCopy reports whether the user's checkout lacks this file of the worktree. A link to the file is no copy.
func (w *Worktree) hasOnlyCopy(name string) bool {
	ours, theirs := filepath.Join(w.Dir, name), filepath.Join(w.repo.Root, name)
	if target, err := os.Readlink(ours); err == nil {
		other, _ := os.Readlink(theirs)
		return other != target
	}
	info := w.repo.lstat(name)
	return info == nil || !info.Mode().IsRegular() || !sameBytes(ours, theirs)
}

// SnapshotWith adds the regular files at or under these paths to a snapshot, ignored or not, byte for byte.
func (w *Worktree) SnapshotWith(ctx context.Context, onto Snapshot, paths []string) (Snapshot, error) {
	var changes []difference
	var files []string
	var size int64
	add := func(file string, found fs.DirEntry, err error) error {
		if err != nil || !found.Type().IsRegular() {
			return nil //nolint:nilerr // what has gone or cannot be read must not stop the run
		}
		info, err := found.Info()
		if err != nil || info.Mode()&0o400 == 0 {
			return nil //nolint:nilerr // likewise
		}
		if size += info.Size(); size > mostKeptBytes || len(files) == mostKeptFiles {
			return ErrTooMuch
		}
		mode := "100644"
		if info.Mode()&0o100 != 0 {
			mode = "100755"
		}
		name, err := filepath.Rel(w.Dir, file)
		files, changes = append(files, file), append(changes, difference{Change: Change{name, 'A'}, to: entry{mode: mode}})
		return err
	}
	for _, name := range paths {
		if err := filepath.WalkDir(filepath.Join(w.Dir, name), add); err != nil {
			return Snapshot{}, err
		}
	}
	if len(files) == 0 {
		return onto, nil
	}
	out, err := w.repo.git.run(ctx, append([]string{"hash-object", "-w", "--no-filters", "--"}, files...)...)
	if err != nil {
		return Snapshot{}, fmt.Errorf("keep files of %q: %w", w.Dir, err)
	}
	for i, blob := range strings.Fields(out) {
		changes[i].to = entry{changes[i].to.mode, blob}
	}
	return w.repo.commitWith(ctx, onto.Commit, changes, "Files that were left out of the result")
}
