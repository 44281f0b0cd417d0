package home

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Expand puts the user's home in place of a leading ~. Like a shell, it leaves any other ~ alone.
func Expand(path, user string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join(user, path[1:])
	}
	return path
}

// Same reports whether two paths lead to one file, by whatever links and spellings. A missing file is the same as no other.
func Same(a, b string) bool {
	infoA, _ := os.Stat(a)
	infoB, _ := os.Stat(b)
	return os.SameFile(infoA, infoB)
}

// WithTargets returns the paths, and where each leads if that is elsewhere, as /var does to /private/var on macOS.
func WithTargets(paths ...string) []string {
	all := slices.Clone(paths)
	for _, path := range paths {
		target, err := filepath.EvalSymlinks(path)
		if err == nil && filepath.IsAbs(target) && target != filepath.Clean(path) {
			all = append(all, target)
		}
	}
	return all
}
