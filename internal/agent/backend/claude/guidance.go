package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxGuidance bounds the instructions that go into every request. A file beyond it is named, for the model to read.
const maxGuidance = 128 << 10

// guidance returns the project's instructions: the CLAUDE.md files from the repository's root
// down to dir, and what they import with "@path". A repository may be a stranger's, so no link
// and no import is followed out of it; linksOut says that one of the CLAUDE.md files is such a link.
func guidance(dir, home string) (text string, linksOut bool) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", false
	}
	home, _ = filepath.EvalSymlinks(home)
	folders := projectFolders(dir, home)
	g := guide{root: folders[0]}
	for _, folder := range folders {
		for _, name := range []string{"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"} {
			g.add(filepath.Join(folder, name), 0)
		}
	}
	return g.text.String(), g.linksOut
}

// projectFolders lists the folders from the repository's root down to dir, or dir alone outside a repository.
// A repository of dotfiles does not make the user's whole home a project.
func projectFolders(dir, home string) []string {
	var folders []string
	for folder := dir; folder != home && folder != "/" && folder != "."; folder = filepath.Dir(folder) {
		folders = slices.Insert(folders, 0, folder)
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			return folders
		}
	}
	return []string{dir}
}

type guide struct {
	root     string
	seen     []string
	text     strings.Builder
	linksOut bool
}

func (g *guide) add(path string, depth int) {
	const maxDepth, maxFiles = 5, 100
	path, err := filepath.EvalSymlinks(path)
	if err != nil || depth > maxDepth || len(g.seen) >= maxFiles || slices.Contains(g.seen, path) {
		return
	}
	name, err := filepath.Rel(g.root, path)
	if err != nil || !filepath.IsLocal(name) || strings.HasPrefix(name, ".git/") {
		g.linksOut = g.linksOut || depth == 0
		return
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	g.seen = append(g.seen, path)
	if int64(g.text.Len())+info.Size() > maxGuidance {
		fmt.Fprintf(&g.text, "More of the project's instructions are in %s; read it.\n\n", path)
		return
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return
	}
	fmt.Fprintf(&g.text, "The project's instructions, from %s:\n\n%s\n\n", name, data)
	for word := range strings.FieldsSeq(string(data)) {
		if imported, ok := strings.CutPrefix(word, "@"); ok {
			g.add(filepath.Join(filepath.Dir(path), strings.TrimRight(imported, ".,;:)")), depth+1)
		}
	}
}
