package projects

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// snapshot holds, by absolute path, the digest of each file and the target of each link.
type snapshot map[string]string

// snapshot reads all of the owner's files, ignored ones too, except git's own.
func (p *project) snapshot(t *testing.T) snapshot {
	t.Helper()
	found := snapshot{}
	visit := func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.Name() == ".git":
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			found[path], err = os.Readlink(path)
		case entry.Type().IsRegular():
			var data []byte
			data, err = os.ReadFile(path)
			found[path] = digest(data)
		}
		return err
	}
	for _, dir := range p.watched {
		must(t, filepath.WalkDir(dir, visit))
	}
	return found
}

// with returns the snapshot as it would be after the files were written in dir.
func (s snapshot) with(dir string, written files) snapshot {
	after := maps.Clone(s)
	for name, text := range written {
		after[filepath.Join(dir, name)] = digest([]byte(text))
	}
	return after
}

// differences returns the paths that were added, removed or changed, in order.
func differences(a, b snapshot) []string {
	all := maps.Clone(a)
	maps.Copy(all, b)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(path string) bool { return a[path] == b[path] })
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
