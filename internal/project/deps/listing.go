package deps

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// listing is how one of the owner's folders looked at one moment.
type listing struct {
	Folder     Folder   `json:"folder"`
	Missing    bool     `json:"-"`
	Virtualenv bool     `json:"virtualenv"`
	HoldsLocal bool     `json:"holds_local"` // see holdsLocalPackage
	Packages   []string `json:"packages"`    // the names at its top, or at the top of its site-packages
	Finished   bool     `json:"finished"`    // it has one of the endMarks
	Manifests  string   `json:"manifests"`   // a digest of the owner's files that say what is to be installed in it
	Tally      tally    `json:"tally"`       // zero after a glance
}

// tally sums up the files in a folder.
type tally struct {
	Files int64  `json:"files"`
	Bytes int64  `json:"bytes"`
	Stamp uint64 `json:"stamp"` // of each file's name, size and time
}

// endMarks are the files that npm, pnpm and Yarn write as an install ends.
var endMarks = []string{".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml"}

// isPartOf reports whether the folder looks like the earlier one in the middle of being removed or installed again.
func (l listing) isPartOf(earlier listing) bool {
	switch {
	case l.Missing:
		return true
	case l.Finished || earlier.Finished:
		return !l.Finished
	}
	isNew := func(name string) bool { return !slices.Contains(earlier.Packages, name) }
	smaller := len(l.Packages) < len(earlier.Packages) || l.Tally.Files < earlier.Tally.Files
	return smaller && !slices.ContainsFunc(l.Packages, isNew)
}

// replaces reports whether the owner's folder is to take the place of a run's copy, which kept describes.
// An owner may install what a gate lacked, and resume. But a folder that was installed for other manifests
// fits only files that have those manifests, which is what follow says.
func (l listing) replaces(kept listing, follow bool) bool {
	return l.Tally != kept.Tally && !l.isPartOf(kept) && (follow || l.Manifests == kept.Manifests)
}

// glance lists the top of the folder, and counts no files. manifests are paths of the owner's files.
func glance(f Folder, manifests []string) listing {
	l := listing{
		Folder: f, Missing: !isDir(f.Source),
		Virtualenv: isVirtualenv(f.Source), HoldsLocal: holdsLocalPackage(f.Source),
	}
	for _, dir := range append(sitePackages(f.Source), f.Source) {
		entries, _ := os.ReadDir(dir) // one that cannot be read fails the copy
		for _, entry := range entries {
			name := entry.Name()
			l.Finished = l.Finished || slices.Contains(endMarks, name)
			if !strings.HasPrefix(name, ".") && name != bytecode {
				l.Packages = append(l.Packages, name)
			}
		}
	}
	var contents []string
	for _, file := range manifests {
		data, _ := os.ReadFile(file) // the owner may have deleted it
		contents = append(contents, string(data))
	}
	l.Manifests = digest(contents...)
	return l
}

// bytecode is the folder that Python writes whenever the owner runs it. A change there is no install.
const bytecode = "__pycache__"

func isBytecode(name string) bool { return strings.Contains("/"+name+"/", "/"+bytecode+"/") }

// count tallies the files that a copy of the folder takes. It passes over what it cannot read, which fails the copy.
func count(dir string) tally {
	c := &counter{top: dir}
	c.folders.SetLimit(runtime.NumCPU())
	_ = c.folder(".")
	_ = c.folders.Wait()
	return c.seen.tally()
}

type counter struct {
	top     string
	folders errgroup.Group
	seen    adder
}

// adder makes a tally of the files that several goroutines see.
type adder struct {
	files, bytes atomic.Int64
	stamp        atomic.Uint64
}

func (a *adder) add(name string, size, modified int64) {
	a.files.Add(1)
	a.bytes.Add(size)
	a.stamp.Add(stampOf(name, size, modified))
}

func (a *adder) tally() tally { return tally{a.files.Load(), a.bytes.Load(), a.stamp.Load()} }

// folder counts the folder with this name inside the top. An executor may be waiting,
// so each file is looked up in the open folder, and not by its whole path.
func (c *counter) folder(name string) error {
	dir, err := os.OpenFile(filepath.Join(c.top, name), os.O_RDONLY|unix.O_DIRECTORY|unix.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer dir.Close()
	entries, err := dir.ReadDir(-1)
	descriptor := int(dir.Fd())
	for _, entry := range entries {
		inside := path.Join(name, entry.Name())
		var file unix.Stat_t
		switch {
		case slices.Contains(buildCaches, inside) || entry.Name() == bytecode:
		case entry.IsDir():
			if !c.folders.TryGo(func() error { return c.folder(inside) }) {
				_ = c.folder(inside)
			}
		case !entry.Type().IsRegular() && entry.Type() != fs.ModeSymlink:
		case unix.Fstatat(descriptor, entry.Name(), &file, unix.AT_SYMLINK_NOFOLLOW) == nil:
			c.seen.add(inside, file.Size, file.Mtim.Nano())
		}
	}
	return err
}

// stampOf changes when the file is written. The stamps of several files are added up, in any order.
func stampOf(name string, size, modified int64) uint64 {
	data := binary.AppendVarint(binary.AppendVarint(make([]byte, 0, 256), modified), size)
	hash := fnv.New64a()
	hash.Write(append(data, name...))
	return hash.Sum64()
}

// digest is a short name for the parts together.
func digest(parts ...string) string {
	hash := fnv.New64a()
	fmt.Fprint(hash, strings.Join(parts, "\x00"))
	return fmt.Sprintf("%016x", hash.Sum64())
}
