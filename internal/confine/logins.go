package confine

import (
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Pass returns a copy of the policy that does not withhold these variables. A name may be a glob.
func (p Policy) Pass(names ...string) *Policy {
	p.PassEnv = slices.Concat(p.PassEnv, names)
	return &p
}

// Reveal returns a copy of the policy that hides nothing in these paths.
func (p Policy) Reveal(paths ...string) *Policy {
	p.Readable = slices.Concat(p.Readable, paths)
	return &p
}

// Locate returns the absolute form of each path, which may start with ~ and hold variables.
// It leaves out a path that is relative, or that holds a variable which is not set.
func Locate(env []string, paths ...string) (located []string) {
	for _, path := range paths {
		if absolute := locate(path, env); absolute != "" {
			located = append(located, absolute)
		}
	}
	return located
}

// Denied returns paths that cover what is hidden and hold nothing that is shown, for a system that can only deny.
// Such a system pays for each path, so of the many that may lie beside a shown one only the newest are listed.
func (s Sight) Denied() (denied []string) {
	for _, path := range s.Hidden {
		if !under(filepath.Dir(path), s.Hidden) {
			denied = append(denied, s.deniedIn(path)...)
		}
	}
	return denied
}

func (s Sight) deniedIn(path string) (denied []string) {
	const mostInAFolder = 200
	switch {
	case under(path, s.Shown):
		return nil
	case holds(path, s.Shown) == "":
		return []string{path}
	}
	names := newestFirst(path)
	for _, name := range names[:min(len(names), mostInAFolder)] {
		denied = append(denied, s.deniedIn(filepath.Join(path, name))...)
	}
	return denied
}

// newestFirst lists a folder without its links.
func newestFirst(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // what we cannot list, the command cannot list either
	changed := map[string]time.Time{}
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && entry.Type() != os.ModeSymlink {
			names, changed[entry.Name()] = append(names, entry.Name()), info.ModTime()
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return changed[b].Compare(changed[a]) })
	return names
}
