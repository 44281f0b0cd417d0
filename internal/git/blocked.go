package git

import (
	"bytes"
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// The reasons for which a delivery is blocked.
const (
	whySubmodule = "the change reaches into a submodule or a nested repository"
	whyEdited    = "files were changed meanwhile"
	whyInTheWay  = "ignored or untracked files would be overwritten"
	whySparse    = "files to delete lie outside the sparse checkout"
	whyReadOnly  = "folders are not writable"
)

// blockers collects paths by reason.
type blockers map[string][]string

func (b blockers) add(why string, paths ...string) { b[why] = append(b[why], paths...) }

func (b blockers) err() error {
	var reasons, paths []string
	for _, why := range slices.Sorted(maps.Keys(b)) {
		if len(b[why]) > 0 {
			reasons, paths = append(reasons, why), append(paths, b[why]...)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	slices.Sort(paths)
	return &BlockedError{Paths: slices.Compact(paths), Why: strings.Join(reasons, "; ")}
}

// check returns a *BlockedError unless every change can be made at no loss.
func (d *delivery) check(ctx context.Context) error {
	index, err := d.repo.git.readIndex(ctx)
	if err != nil {
		return err
	}
	current, err := d.repo.entriesOnDisk(ctx, oldEntries(d.changes), hashOnly)
	if err != nil {
		return err
	}
	tracked := newPathSet(slices.Collect(maps.Keys(index)))
	blocked := blockers{}
	for _, c := range d.changes {
		if c.from.isSubmodule() || c.to.isSubmodule() || d.inOtherRepository(c.Path, tracked) {
			blocked.add(whySubmodule, c.Path)
			continue
		}
		if in := d.repo.obstacle(c.Path); in != "" && c.to.exists() && !d.deleted.members[in] {
			blocked.add(whyInTheWay, in)
		}
		if dir := d.nearestFolder(c.Path); unix.Access(filepath.Join(d.repo.Root, dir), unix.W_OK) != nil {
			blocked.add(whyReadOnly, dir)
		}
		switch info := d.repo.lstat(c.Path); {
		case info == nil:
			d.checkMissing(c, index[c.Path], blocked)
		case info.IsDir():
			if err := d.checkFolder(c, blocked); err != nil {
				return err
			}
		default:
			d.checkFile(c, info, current[c.Path], blocked)
		}
	}
	return blocked.err()
}

func (d *delivery) checkMissing(c difference, indexed indexEntry, blocked blockers) {
	sparse := indexed.skipWorktree && indexed.entry == c.from
	switch {
	case sparse && !c.to.exists(): // only the index could record that
		blocked.add(whySparse, c.Path)
	case c.from.exists() && !sparse && !d.resumed:
		blocked.add(whyEdited, c.Path)
	}
}

func (d *delivery) checkFolder(c difference, blocked blockers) error {
	switch {
	case d.resumed && !c.to.exists(): // the folder that replaces this file
	case c.from.exists():
		blocked.add(whyEdited, c.Path)
	default:
		others, err := d.deleted.outside(d.repo.Root, []string{c.Path})
		blocked.add(whyInTheWay, others...)
		return err
	}
	return nil
}

func (d *delivery) checkFile(c difference, info fs.FileInfo, current entry, blocked blockers) {
	switch {
	case current.exists() && current == c.from:
	case d.resumed && c.to.exists() && (current == c.to || d.partlyWritten(c.Path, info)):
	case c.from.exists() && !c.to.exists() && newSieve(d.repo.Root, pathSet{}).isRewritten(c.Path):
		// No snapshot sees that a test run rewrote a tracked cache, and that must not keep it from being deleted.
	case c.from.exists():
		blocked.add(whyEdited, c.Path)
	case !d.renamedInCase(c.Path, info):
		blocked.add(whyInTheWay, c.Path)
	}
}

// partlyWritten reports whether the user's file is the start of the new one, as a power cut may leave it.
func (d *delivery) partlyWritten(name string, info fs.FileInfo) bool {
	staged := filepath.Join(d.staging, name)
	if whole, err := os.Lstat(staged); err != nil || !whole.Mode().IsRegular() || !info.Mode().IsRegular() {
		return false
	}
	want, err := os.ReadFile(staged)
	if err != nil {
		return false
	}
	got, err := os.ReadFile(filepath.Join(d.repo.Root, name))
	return err == nil && bytes.HasPrefix(want, got)
}

// renamedInCase reports whether the file at name is one to delete, found under
// its new spelling by a file system that ignores case.
func (d *delivery) renamedInCase(name string, info fs.FileInfo) bool {
	for old := range d.deleted.members {
		if strings.EqualFold(old, name) && os.SameFile(info, d.repo.lstat(old)) {
			return true
		}
	}
	return false
}

func (d *delivery) inOtherRepository(name string, tracked pathSet) bool {
	for dir := range parents(name) {
		if !tracked.above[dir] && d.repo.lstat(dir+"/.git") != nil {
			return true
		}
	}
	return false
}

// nearestFolder returns the innermost folder above name that exists.
func (d *delivery) nearestFolder(name string) string {
	nearest := "."
	for dir := range parents(name) {
		if !isDir(filepath.Join(d.repo.Root, dir)) {
			break
		}
		nearest = dir
	}
	return nearest
}
