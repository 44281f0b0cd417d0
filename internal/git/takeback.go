package git

import (
	"context"
	"maps"
	"slices"
)

// Reversal is the user's files without a run's writes.
type Reversal struct {
	Merge
	Raw Snapshot // the originals of the files that are back as they were, for a Delivery; zero when there are none
}

// TakeBack returns now without the trail's writes. A file that has lost a write already is left as it is.
func (r *Repo) TakeBack(ctx context.Context, now Snapshot, trail Trail) (Reversal, error) {
	v, err := r.readVersions(ctx, trail)
	if err != nil {
		return Reversal{}, err
	}
	without, raw := Merge{Snapshot: now}, map[string]entry{}
	modes := permissions{}
	for i, w := range slices.Backward(trail.Writes) {
		standing, err := v.standingPaths(ctx, i, without.Snapshot)
		if err != nil {
			return Reversal{}, err
		}
		before, err := r.Overlay(ctx, w.After.Commit, w.Before.Commit, standing)
		if err != nil {
			return Reversal{}, err
		}
		without, err = r.Replay(ctx, without.Commit, w.After.Commit, before.Commit)
		if err != nil || len(without.Conflicts) > 0 {
			return Reversal{Merge: without}, err
		}
		originals, err := v.originalsIn(ctx, w, without.Snapshot)
		if err != nil {
			return Reversal{}, err
		}
		for _, name := range standing {
			delete(raw, name)
			if originals[name].exists() {
				raw[name] = originals[name]
			}
		}
		earlier, err := r.readPermissions(ctx, w.Originals.Commit)
		if err != nil {
			return Reversal{}, err
		}
		maps.Copy(modes, earlier)
	}
	files, err := r.commitOnly(ctx, raw, modes.message("Files to put back"))
	return Reversal{without, files}, err
}

// originalsIn returns w's originals of those paths that files has as they were before w.
func (v *versions) originalsIn(ctx context.Context, w Write, files Snapshot) (map[string]entry, error) {
	if w.Originals.Commit == "" {
		return nil, nil
	}
	if err := v.read(ctx, files); err != nil {
		return nil, err
	}
	originals, err := v.repo.readTree(ctx, w.Originals.Commit)
	for name := range originals {
		if now := v.at(files, name); !now.isRegular() || now.id != v.at(w.Before, name).id {
			delete(originals, name)
		}
	}
	return originals, err
}
