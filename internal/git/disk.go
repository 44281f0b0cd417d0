package git

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
)

// storing says whether to add the files that are read to the repository's objects.
type storing int

const (
	hashOnly storing = iota
	storeBlobs
)

// entriesOnDisk returns what git would store for each of the user's files that like names, unless it is missing.
// Git goes by the entry in like for line endings, and for a mode where the disk has none.
func (r *Repo) entriesOnDisk(ctx context.Context, like map[string]entry, how storing) (map[string]entry, error) {
	var present, records []string
	for name, e := range like {
		if info := r.lstat(name); info == nil || !storable(info.Mode()) {
			continue
		}
		present = append(present, name)
		if e.exists() {
			records = append(records, e.record(name))
		}
	}
	found := map[string]entry{}
	if len(present) == 0 {
		return found, nil
	}
	scratch, discard, err := r.scratch()
	if err != nil {
		return nil, err
	}
	defer discard()
	if err := scratch.git.setEntries(ctx, records); err != nil {
		return nil, err
	}
	args := []string{"update-index", "--add", "--replace", "-z"}
	if how == hashOnly {
		args = append(args, "--info-only")
	}
	if err := scratch.git.feed(ctx, present, append(args, "--stdin")...); err != nil {
		return nil, err
	}
	index, err := scratch.git.readIndex(ctx)
	for name, e := range index {
		found[name] = e.entry
	}
	return found, err
}

// lstat describes the user's file, or is nil when there is none. It follows no link on the way there.
func (r *Repo) lstat(name string) fs.FileInfo {
	info, err := os.Lstat(filepath.Join(r.Root, name))
	if err != nil || r.obstacle(name) != "" {
		return nil
	}
	return info
}

// obstacle returns the file or link that stands where name needs a folder, or "".
func (r *Repo) obstacle(name string) string {
	for dir := range parents(name) {
		if file := filepath.Join(r.Root, dir); !isDir(file) {
			if exists(file) {
				return dir
			}
			break
		}
	}
	return ""
}
