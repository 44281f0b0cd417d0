package backend

import "path/filepath"

// Ancestors lists dir and the folders above it, nearest first, with links resolved as an agent sees them.
func Ancestors(dir string) []string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	folders := []string{dir}
	for ; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		folders = append(folders, filepath.Dir(dir))
	}
	return folders
}
