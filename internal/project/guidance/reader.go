package guidance

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/home"
)

// MaxText bounds the instructions that go into every request. A file beyond it is named, for the model to read.
const MaxText = 128 << 10

// Reader joins instruction files and their imports into one text. Each file is read once.
type Reader struct {
	Home      string // what ~ stands for in the user's own files
	NoImports bool   // the CLI has none

	LinksOut bool // a project's file was left out, because it is a link to somewhere outside

	seen []string
	text strings.Builder
}

// Text is what has been read.
func (r *Reader) Text() string { return r.text.String() }

// Project reads a file of the project in root, and reports whether it took one.
// A repository may be a stranger's, so no link and no import is followed out of it.
func (r *Reader) Project(root, name string) bool {
	root, err := filepath.EvalSymlinks(root)
	return err == nil && r.read(root, filepath.Join(root, name), 0)
}

// Own reads a file of the user's, which may link to and import any other.
func (r *Reader) Own(path string) { r.read("", path, 0) }

// Mention names a file for the model to read when it needs it.
func (r *Reader) Mention(path, when string) {
	fmt.Fprintf(&r.text, "More instructions are in %s; read it %s.\n\n", path, when)
}

func (r *Reader) read(root, path string, depth int) bool {
	const maxDepth, maxFiles = 5, 200
	path, err := filepath.EvalSymlinks(path)
	if err != nil || depth > maxDepth || len(r.seen) >= maxFiles || slices.Contains(r.seen, path) {
		return false
	}
	whose, name := "user's", path
	if root != "" {
		whose = "project's"
		if name, err = filepath.Rel(root, path); err != nil || !filepath.IsLocal(name) || IsGitData(name) {
			r.LinksOut = r.LinksOut || depth == 0
			return false
		}
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	r.seen = append(r.seen, path)
	if int64(r.text.Len())+info.Size() > MaxText {
		r.Mention(path, "first")
		return true
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return false
	}
	text := strings.ReplaceAll(string(data), "\r\n", "\n") // git may have checked it out with either ending
	fmt.Fprintf(&r.text, "The %s instructions, from %s:\n\n%s\n\n", whose, name, text)
	if r.NoImports {
		return true
	}
	for _, imported := range Imports(text) {
		if imported = home.Expand(imported, r.Home); !filepath.IsAbs(imported) {
			imported = filepath.Join(filepath.Dir(path), imported)
		}
		r.read(root, imported, depth+1)
	}
	return true
}

// Rules lists the Markdown files at any depth of a folder in root, by their paths from root.
func Rules(root, folder string) (names []string) {
	_ = fs.WalkDir(os.DirFS(root), folder, func(name string, _ fs.DirEntry, err error) error { // there need be no folder
		if err == nil && filepath.Ext(name) == ".md" {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// Nested lists the files with one of these names in the folders below root, by their paths from root.
// It does not look into hidden folders and node_modules, which hold other people's projects.
func Nested(root string, names ...string) (found []string) {
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error { // nor could a CLI read it
		if err != nil || name == "." {
			return nil
		}
		if slices.Contains(names, entry.Name()) && strings.Contains(name, "/") {
			found = append(found, name)
		}
		if entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return nil
	})
	return found
}
