package backend

import (
	"os"
	"path/filepath"
	"strings"
)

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

// LinkedGit returns the git data that folder's .git names, when that is a file as in a linked worktree, or "".
func LinkedGit(folder string) string {
	link, _ := os.ReadFile(filepath.Join(folder, ".git"))
	target, linked := strings.CutPrefix(strings.TrimSpace(string(link)), "gitdir: ")
	switch {
	case !linked:
		return ""
	case filepath.IsAbs(target):
		return target
	}
	return filepath.Join(folder, target)
}

// RepositoryRoot is the nearest folder at or above dir that has a .git, or dir where there is none.
// A repository of dotfiles does not make the user's whole home a project.
func RepositoryRoot(dir, home string) string {
	folders, home := Ancestors(dir), Ancestors(home)[0]
	for _, folder := range folders {
		if folder == home {
			break
		}
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			return folder
		}
	}
	return folders[0]
}
