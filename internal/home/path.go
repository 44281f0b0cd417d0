package home

import (
	"os"
	"path/filepath"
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
