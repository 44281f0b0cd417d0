package git

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	modeAbsent    = "000000"
	modeSubmodule = "160000"
)

// entry is what a tree or an index holds at a path. The zero entry is no file.
type entry struct{ mode, id string }

func newEntry(mode, id string) entry {
	if mode == modeAbsent {
		return entry{}
	}
	return entry{mode, id}
}

func (e entry) exists() bool      { return e != entry{} }
func (e entry) isRegular() bool   { return strings.HasPrefix(e.mode, "100") }
func (e entry) isSubmodule() bool { return e.mode == modeSubmodule }

// record is the input with which setEntries puts e at path.
func (e entry) record(path string) string { return e.mode + " " + e.id + "\t" + path }

// indexEntry is an entry with the marks that only an index has.
type indexEntry struct {
	entry
	conflicted, assumeUnchanged, skipWorktree bool
}

func (c command) readIndex(ctx context.Context) (map[string]indexEntry, error) {
	records, err := c.list(ctx, "ls-files", "-z", "--stage", "-v")
	if err != nil {
		return nil, err
	}
	entries := make(map[string]indexEntry, len(records))
	for _, record := range records {
		info, path, _ := strings.Cut(record, "\t")
		f := strings.Fields(info) // tag, mode, id, stage
		entries[path] = indexEntry{
			entry:           entry{f[1], f[2]},
			conflicted:      f[3] != "0",
			assumeUnchanged: f[0] != strings.ToUpper(f[0]),
			skipWorktree:    strings.EqualFold(f[0], "S"),
		}
	}
	return entries, nil
}

// setEntries writes records into the index without looking at any file. The
// entries have no marks and no timestamps, so the next scan reads their files.
func (c command) setEntries(ctx context.Context, records []string) error {
	return c.feed(ctx, records, "update-index", "-z", "--index-info")
}

// addFiles stores the files at paths as they are on disk, ignored or not.
func (c command) addFiles(ctx context.Context, paths []string) error {
	return c.feed(ctx, paths, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
}

// scratch returns the user's files under a new, empty index, and the function that deletes that index.
func (r *Repo) scratch() (checkout, func(), error) {
	dir, err := os.MkdirTemp("", "team-index-")
	if err != nil {
		return checkout{}, nil, err
	}
	return newCheckout(r.git, r.gitDir, r.Root, filepath.Join(dir, "index")), func() { _ = os.RemoveAll(dir) }, nil
}

// scratchCopy is scratch with a copy of the user's index, whose timestamps spare git from reading every file.
func (r *Repo) scratchCopy() (checkout, func(), error) {
	files, discard, err := r.scratch()
	if err != nil {
		return checkout{}, nil, err
	}
	err = copyIndex(filepath.Join(r.gitDir, "index"), files.index)
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // a new repository has no index
		discard()
		return checkout{}, nil, err
	}
	return files, discard, nil
}

// copyIndex keeps the index's modification time: it is how git knows to
// distrust a file that was edited in the second in which the index was written.
func copyIndex(from, to string) error {
	info, err := copyFile(from, to)
	if err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// copyFile creates to, which must not exist, and describes the version of from that it read.
func copyFile(from, to string) (fs.FileInfo, error) {
	source, err := os.Open(from)
	if err != nil {
		return nil, err
	}
	defer func() { _ = source.Close() }()
	info, err := source.Stat()
	if err != nil {
		return nil, err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(target, source)
	return info, errors.Join(err, target.Close())
}
