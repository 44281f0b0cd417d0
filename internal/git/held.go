package git

import (
	"context"
	"maps"
	"slices"
)

// Write is one change that was made to the user's files.
type Write struct {
	Before, After Snapshot // the user's files
	Of            Snapshot // the work that it brought
	Originals     Snapshot // what it replaced or deleted, byte for byte; zero when none was kept
}

// Trail is all that one run may have left in the user's files.
type Trail struct {
	Head    string     // the user's commit at the start, or ""
	Start   Snapshot   // their files at the start
	Writes  []Write    // oldest first
	Results []Snapshot // work that may have come by another way, such as a cherry-pick; oldest first
}

// Held says for each path that a run changes which of its versions the user's files hold, under any edits of theirs.
type Held struct {
	versions  *versions
	entries   map[string]entry
	rewritten map[string]entry // what was written to the paths that Rewritten lists
}

// Held reads the user's files at the paths that the trail's work changes.
// A version counts only while the file is seen to contain it. That it was once written there proves nothing.
func (r *Repo) Held(ctx context.Context, trail Trail) (*Held, error) {
	v, err := r.readVersions(ctx, trail)
	if err != nil {
		return nil, err
	}
	work := slices.Clone(trail.Results)
	for _, w := range trail.Writes {
		work = append(work, w.Of)
	}
	latest := map[string]entry{}
	for _, files := range work {
		maps.Copy(latest, v.changed[files.Tree])
	}
	now, err := r.entriesOnDisk(ctx, latest, storeBlobs)
	if err == nil {
		err = r.addSparse(ctx, now, latest)
	}
	if err != nil {
		return nil, err
	}
	r.setModesFromDisk(now)
	h := &Held{versions: v, entries: map[string]entry{}, rewritten: map[string]entry{}}
	err = v.settle(ctx, func() {
		clear(h.rewritten)
		for name := range latest {
			held, written := v.heldAt(name, now[name])
			h.entries[name] = held
			if written != held {
				h.rewritten[name] = written
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return h, h.followRenames(ctx, now)
}

// followRenames counts the written files that are gone when a merge finds their changes under other names.
// One that the last write left deleted counts too, since a reconciler chose that.
func (h *Held) followRenames(ctx context.Context, onDisk map[string]entry) error {
	missing := maps.Clone(h.rewritten)
	maps.DeleteFunc(missing, func(name string, _ entry) bool { return onDisk[name].exists() })
	if len(missing) == 0 {
		return nil
	}
	v := h.versions
	without, err := h.Snapshot(ctx)
	if err != nil {
		return err
	}
	with, err := h.snapshotWith(ctx, missing)
	if err != nil {
		return err
	}
	now, err := v.repo.Snapshot(ctx, v.Start.Commit)
	if err != nil {
		return err
	}
	merge, err := v.repo.Replay(ctx, now.Commit, without.Commit, with.Commit)
	if err != nil {
		return err
	}
	lacking, err := v.repo.compare(ctx, now.Commit, merge.Commit)
	if err != nil {
		return err
	}
	last := v.Writes[len(v.Writes)-1]
	for _, d := range lacking {
		if !missing[d.Path].exists() || v.at(last.After, d.Path).exists() {
			return nil
		}
	}
	for name, written := range missing {
		h.entries[name] = written
		delete(h.rewritten, name)
	}
	return nil
}

// Rewritten lists the files to which work was written, and that show neither that they hold it nor that they lack it.
// That work does not count as held. A nil Held has none.
func (h *Held) Rewritten() []string {
	if h == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(h.rewritten))
}

// addSparse adds to found those of the paths that a sparse checkout leaves off the disk.
func (r *Repo) addSparse(ctx context.Context, found, paths map[string]entry) error {
	if len(found) == len(paths) {
		return nil
	}
	index, err := r.git.readIndex(ctx)
	for name := range paths {
		if !found[name].exists() && index[name].skipWorktree {
			found[name] = index[name].entry
		}
	}
	return err
}

// Is reports whether what is held is exactly files, which is the trail's start or some of its work.
func (h *Held) Is(files Snapshot) bool {
	for name, e := range h.entries {
		if h.versions.at(files, name) != e {
			return false
		}
	}
	return true
}

// Snapshot is the trail's start with what is held, and without the user's later edits.
func (h *Held) Snapshot(ctx context.Context) (Snapshot, error) { return h.snapshotWith(ctx, nil) }

// AsWritten is Snapshot that takes the rewritten files for the user's rewording of the work.
// It serves to build on their files as they are, and is no evidence that the work is there.
func (h *Held) AsWritten(ctx context.Context) (Snapshot, error) {
	return h.snapshotWith(ctx, h.rewritten)
}

func (h *Held) snapshotWith(ctx context.Context, more map[string]entry) (Snapshot, error) {
	v, entries := h.versions, maps.Clone(h.entries)
	maps.Copy(entries, more)
	var changes []difference
	for name, e := range entries {
		if e != v.start[name] {
			changes = append(changes, difference{Change: Change{Path: name}, from: v.start[name], to: e})
		}
	}
	if len(changes) == 0 {
		return v.Start, nil
	}
	return v.repo.commitWith(ctx, v.Start.Commit, changes, "What is applied")
}

// Remaining returns to without its changes to those files that now has as they are in from.
func (r *Repo) Remaining(ctx context.Context, from, to, now string) (Snapshot, error) {
	changes, err := r.Changes(ctx, from, now)
	if err != nil {
		return Snapshot{}, err
	}
	var paths []string
	for _, c := range changes {
		paths = append(paths, c.Path)
	}
	return r.Overlay(ctx, from, to, paths)
}
