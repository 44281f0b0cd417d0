package git

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// permissions are those of some of the user's files and of the folders above them, by path. A folder's path ends in
// a slash. A tree knows only whether a file is executable, so they are kept in the message of the files' commit.
type permissions map[string]fs.FileMode

func (r *Repo) permissionsOnDisk(files map[string]entry) permissions {
	found := permissions{}
	add := func(name string) {
		if _, known := found[name]; known {
			return
		}
		if info, err := os.Lstat(filepath.Join(r.Root, name)); err == nil {
			found[name] = info.Mode().Perm()
		}
	}
	for name := range files {
		add(name)
		for dir := range parents(name) {
			add(dir + "/")
		}
	}
	return found
}

// message is a commit's message with this subject, which readPermissions reads.
func (p permissions) message(subject string) string {
	lines := []string{subject, ""}
	for _, name := range slices.Sorted(maps.Keys(p)) {
		lines = append(lines, fmt.Sprintf("mode %04o %+q", uint32(p[name]), name))
	}
	return strings.Join(lines, "\n")
}

// readPermissions returns those that the commit lists, if any. commit may be "".
func (r *Repo) readPermissions(ctx context.Context, commit string) (permissions, error) {
	if commit == "" {
		return nil, nil
	}
	text, err := r.git.run(ctx, "cat-file", "commit", commit)
	found := permissions{}
	for line := range strings.Lines(text) {
		var mode fs.FileMode
		var name string
		if _, err := fmt.Sscanf(line, "mode %o %q", &mode, &name); err == nil {
			found[name] = mode.Perm()
		}
	}
	return found, err
}

// setPermissions gives staged the permissions of the file that it replaces, so that a private file stays private.
// An original that is put back gets its own, unless the user has chosen others since. old may be nil.
func (d *delivery) setPermissions(staged string, old fs.FileInfo, c difference) error {
	original, recorded := d.modes[c.Path]
	recorded = recorded && d.raw[c.Path].exists()
	replaces := old != nil && old.Mode().IsRegular()
	switch {
	case !isRegular(staged):
		return nil
	case recorded && (!replaces || old.Mode().Perm() == afterChange(original, c.to, c.from)):
		return os.Chmod(staged, original)
	case replaces:
		return os.Chmod(staged, afterChange(old.Mode().Perm(), c.from, c.to))
	}
	return nil
}

// afterChange makes permissions executable, or no longer so, only when the change between from and to says that.
func afterChange(old fs.FileMode, from, to entry) fs.FileMode {
	switch {
	case from.mode == to.mode:
	case to.mode != modeExecutable:
		old &^= 0o111
	case !isExecutable(old):
		old |= old & 0o444 >> 2
	}
	return old
}

// makeFolders creates the missing folders above name. One that is put back gets the permissions that it had.
func (d *delivery) makeFolders(name string) error {
	for dir := range parents(name) {
		folder := filepath.Join(d.repo.Root, dir)
		if isDir(folder) {
			continue
		}
		if err := os.Mkdir(folder, 0o777); err != nil {
			return err
		}
		if original, recorded := d.modes[dir+"/"]; recorded {
			made, err := os.Lstat(folder)
			if err == nil {
				err = os.Chmod(folder, original|made.Mode()&fs.ModeSetgid) // which it has from its parent
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
