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
	versions *versions
	entries  map[string]entry
}

// Held reads the user's files at the paths that the trail's work changes, and at no others.
//
// A file that was written counts as written until it is seen to be without the change, so a later edit
// does not take it out. A file that was not written counts only when it is seen to contain the change.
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
	held := &Held{versions: v, entries: map[string]entry{}}
	for name := range latest {
		held.entries[name], err = v.heldAt(ctx, name, now[name])
		if err != nil {
			return nil, err
		}
	}
	return held, nil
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
func (h *Held) Snapshot(ctx context.Context) (Snapshot, error) {
	v := h.versions
	if h.Is(v.Start) {
		return v.Start, nil
	}
	var changes []difference
	for name, e := range h.entries {
		if e != v.start[name] {
			changes = append(changes, difference{Change: Change{Path: name}, from: v.start[name], to: e})
		}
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
