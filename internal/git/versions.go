package git

import (
	"context"
	"slices"
)

// versions is what each snapshot of a trail has at the paths where any of them differs from the start.
type versions struct {
	Trail
	*contents
	head    Snapshot
	start   map[string]entry
	changed map[string]map[string]entry // by tree
}

func (r *Repo) readVersions(ctx context.Context, trail Trail) (*versions, error) {
	v := &versions{
		Trail: trail, contents: r.contents(), head: trail.Start,
		start: map[string]entry{}, changed: map[string]map[string]entry{trail.Start.Tree: {}},
	}
	all := slices.Clone(trail.Results)
	for _, w := range trail.Writes {
		all = append(all, w.Before, w.After, w.Of)
	}
	if len(trail.Writes) > 0 && trail.Head != "" && trail.Head != trail.Start.Commit {
		v.head = Snapshot{Commit: trail.Head, Tree: trail.Head + "^{tree}"}
		all = append(all, v.head)
	}
	for _, files := range all {
		if err := v.read(ctx, files); err != nil {
			return nil, err
		}
	}
	return v, nil
}

func (v *versions) read(ctx context.Context, files Snapshot) error {
	if v.changed[files.Tree] != nil {
		return nil
	}
	found, err := v.repo.compare(ctx, v.Start.Commit, files.Commit)
	entries := map[string]entry{}
	for _, d := range found {
		v.start[d.Path] = d.from
		entries[d.Path] = d.to
	}
	v.changed[files.Tree] = entries
	return err
}

func (v *versions) at(files Snapshot, name string) entry {
	if e, differs := v.changed[files.Tree][name]; differs {
		return e
	}
	return v.start[name]
}

// heldAt returns the latest version of the work that the user's file, which is now, is seen to hold. written is the
// same, or else a later version that was written there, and of which the file no longer shows whether it is there.
func (v *versions) heldAt(name string, now entry) (held, written entry) {
	held, results := v.start[name], v.Results
	var doubtful []entry // newest first
	for i, w := range slices.Backward(v.Writes) {
		seen := v.presence(i, name, now)
		if seen == unclear {
			doubtful = append(doubtful, v.at(w.Of, name))
		}
		if seen == present {
			held = v.at(w.Of, name)
			results = results[max(0, len(results)-1):] // only the last can be newer than a write
			break
		}
	}
	for _, result := range results {
		if v.contains(now, held, v.at(result, name)) {
			held = v.at(result, name)
		}
	}
	isLatest := len(results) > 0 && held != v.start[name] && held == v.at(results[len(results)-1], name)
	if len(doubtful) == 0 || isLatest {
		return held, held
	}
	return held, doubtful[0]
}

// presence is what a file shows of a change that was written to it.
type presence int

const (
	absent presence = iota
	// unclear means that its lines have changed again. The user may have reworded the change,
	// or have restored the file and then changed the same lines.
	unclear
	present
)

// presence says what the file, which is now, shows of the change that write i brought to it.
func (v *versions) presence(i int, name string, now entry) presence {
	w := v.Writes[i]
	older := []entry{v.at(v.head, name), v.start[name]}
	for _, earlier := range v.Writes[:i] {
		older = append(older, v.at(earlier.After, name), v.at(earlier.Of, name))
	}
	start, work, after := v.start[name], v.at(w.Of, name), v.at(w.After, name)
	from, to := v.at(w.Before, name), after
	if from == to { // the file had the work already, or a reconciler chose the user's side
		if now == after && now.exists() && now != start {
			return present
		}
		from, to = older[len(older)-1], work
	}
	older = append(older, from)
	switch {
	case from == to:
		return absent
	case now == to:
		return present
	case slices.Contains(older, now):
		return absent
	case now.id == to.id:
		return present
	case slices.ContainsFunc(older, func(e entry) bool { return e.id == now.id }):
		return absent
	// What earlier writes brought must be there too, unless a reconciler put the work in other words.
	case v.contains(now, from, to) && (v.contains(now, start, work) || !v.contains(after, start, work)):
		return present
	case v.contains(now, to, from):
		return absent
	}
	return unclear
}

// standingPaths lists the paths that write i changed, and that files is not seen to have without that change.
func (v *versions) standingPaths(ctx context.Context, i int, files Snapshot) (paths []string, err error) {
	if err := v.read(ctx, files); err != nil {
		return nil, err
	}
	w := v.Writes[i]
	err = v.settle(ctx, func() {
		paths = nil
		for name := range v.start {
			if v.at(w.Before, name) != v.at(w.After, name) && v.presence(i, name, v.at(files, name)) != absent {
				paths = append(paths, name)
			}
		}
	})
	return paths, err
}
