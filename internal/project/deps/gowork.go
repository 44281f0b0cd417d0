package deps

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// findGoWorkspaces takes each go.work that git does not hold, in the folder of a module or above it.
// Without it, a module would be built against the released versions of its neighbours.
func (in *Installed) findGoWorkspaces(files []string) {
	seen := map[string]bool{}
	for _, file := range files {
		if path.Base(file) != "go.mod" {
			continue
		}
		for dir := path.Dir(file); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			text, err := os.ReadFile(filepath.Join(in.root, dir, "go.work"))
			if err == nil && staysInside(dir, string(text), files) {
				in.addUntracked(files, path.Join(dir, "go.work"), path.Join(dir, "go.work.sum"))
			}
		}
	}
}

// staysInside reports whether a worktree has every module that the go.work in dir names by its folder.
// An absolute path would lead to the owner's code, and any other to nothing.
func staysInside(dir, text string, files []string) bool {
	inUse := false
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "//")
		words := strings.Fields(strings.NewReplacer("(", " ( ", `"`, "").Replace(line))
		switch {
		case len(words) == 0:
			continue
		case slices.Contains(words, "(") || words[0] == ")":
			inUse = words[0] == "use"
			continue
		}
		last := words[len(words)-1]
		isFolder := inUse || words[0] == "use" || strings.HasPrefix(last, ".") || path.IsAbs(last)
		if isFolder && (path.IsAbs(last) || !slices.Contains(files, path.Join(dir, last, "go.mod"))) {
			return false
		}
	}
	return true
}
