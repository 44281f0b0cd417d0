package confine

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agent-team/internal/home"
)

// NoWork is where no worker may be started, confined or not. The zero value refuses only /.
type NoWork struct {
	Home string   // the user's: refused itself, but not the folders in it
	Dirs []string // refused with all that is in them
}

// Check says why no worker may be started in dir, or returns nil.
// Folders are compared as files, so neither a link nor another spelling gets past it.
func (n NoWork) Check(dir string) error {
	real := resolve(dir)
	switch {
	case home.Same(real, "/"):
		return fmt.Errorf("no worker may run in %s, the root of the file system", dir)
	case home.Same(real, n.Home):
		return fmt.Errorf("no worker may run in %s, your home directory", dir)
	}
	for _, listed := range n.Dirs {
		for path, last := real, ""; path != last; path, last = filepath.Dir(path), path {
			if home.Same(path, expand(listed, n.Home)) {
				return fmt.Errorf("no worker may run in %s: rules.no_work_dirs lists %s", dir, listed)
			}
		}
	}
	return nil
}

// WorkIn returns a copy of the policy for a worker in dir. Where dir is a linked
// git worktree, its admin folder is writable too, or git could not check out a file.
func (p Policy) WorkIn(dir string) *Policy {
	link := filepath.Join(dir, ".git")
	admin := pointee(link, "gitdir: ")
	// An earlier worker could have rewritten the link, so only a folder that points back is believed.
	if admin == "" || filepath.Base(filepath.Dir(admin)) != "worktrees" ||
		!home.Same(filepath.Dir(pointee(filepath.Join(admin, "gitdir"), "")), dir) {
		return p.Allow(dir)
	}
	return p.Allow(dir, admin).Protect(filepath.Dir(filepath.Dir(admin)))
}

// pointee reads the path in one of git's one-line files, or returns "".
func pointee(file, prefix string) string {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 4096 {
		return ""
	}
	data, _ := os.ReadFile(file)
	path, ok := strings.CutPrefix(strings.TrimSpace(string(data)), prefix)
	if !ok || path == "" {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	return resolve(path)
}
