package git

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// ignoresCase reports whether the folder's file system finds .git under another spelling, as a Mac's does.
func (c checkout) ignoresCase() bool { return exists(filepath.Join(c.dir, ".GIT")) }

// withRespelled adds to the edits the files that were renamed only in case. Where case is ignored git sees no such
// rename. The work would pass without it, and then fail on Linux.
func (c checkout) withRespelled(ctx context.Context, found edits) (edits, error) {
	index, err := c.git.readIndex(ctx)
	for old, now := range respelled(os.DirFS(c.dir), slices.Collect(maps.Keys(index))) {
		found.changed = slices.DeleteFunc(found.changed, func(name string) bool { return name == old })
		found.removed, found.changed = append(found.removed, old), append(found.changed, now)
	}
	return found, err
}

// respelled maps each tracked file that its folder lists only in another case to that name. It passes over folders
// themselves, since one keeps an earlier spelling for as long as it holds an ignored file.
func respelled(files fs.FS, tracked []string) map[string]string {
	isTracked := newPathSet(tracked).members
	listed, untracked := map[string]bool{}, map[string]string{} // the second by the name in lower case
	read := map[string]bool{}
	renames := map[string]string{}
	for _, name := range tracked {
		if dir := path.Dir(name); !read[dir] {
			read[dir] = true
			entries, _ := fs.ReadDir(files, dir) // a folder that is gone lists nothing
			for _, entry := range entries {
				file := path.Join(dir, entry.Name())
				listed[file] = true
				if !isTracked[file] && storable(entry.Type()) {
					untracked[dir+"/"+strings.ToLower(entry.Name())] = file
				}
			}
		}
		now := untracked[path.Dir(name)+"/"+strings.ToLower(path.Base(name))]
		if now != "" && !listed[name] {
			renames[name] = now
		}
	}
	return renames
}
