package git

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const (
	modeFile       = "100644"
	modeExecutable = "100755"
)

// withModes has git read from the disk whether a file is executable, whatever core.fileMode says.
func (c command) withModes() command { return c.config("core.fileMode=true") }

// readModes makes a member's chmod count, unless the worktree's file system has no modes.
// The user's core.fileMode speaks of their own checkout, which may be on another.
func (w *Worktree) readModes() {
	if info, err := os.Stat(w.state); err == nil && info.Mode().Perm() == 0o700 { // as it was made
		w.files.git = w.files.git.withModes()
	}
}

// modesToRead returns the user's files whose mode a snapshot takes from the disk although core.fileMode is false:
// the added ones, and those that one of the other commits makes executable or no longer so.
func (r *Repo) modesToRead(ctx context.Context, added []string, parent string, others []string) ([]string, error) {
	if len(added) == 0 && len(others) == 0 {
		return nil, nil
	}
	trusted, err := r.git.line(ctx, "config", "--type=bool", "--default=true", "core.fileMode")
	if err != nil || trusted == "true" {
		return nil, err
	}
	var names []string
	// A file system with no modes shows every file as executable, git's own too.
	if info, err := os.Stat(filepath.Join(r.gitDir, "HEAD")); err == nil && !isExecutable(info.Mode()) {
		names = slices.Clone(added)
	}
	for _, other := range others {
		changes, err := r.compare(ctx, parent, other)
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			if (c.from.mode == modeExecutable) != (c.to.mode == modeExecutable) {
				names = append(names, c.Path)
			}
		}
	}
	return names, nil
}

// setModesFromDisk gives each regular file the mode that it has in the user's checkout, whatever core.fileMode says.
func (r *Repo) setModesFromDisk(files map[string]entry) {
	for name, e := range files {
		info := r.lstat(name)
		if info == nil || !e.isRegular() {
			continue
		}
		e.mode = modeFile
		if isExecutable(info.Mode()) {
			e.mode = modeExecutable
		}
		files[name] = e
	}
}

func isExecutable(mode fs.FileMode) bool { return mode&0o100 != 0 }
