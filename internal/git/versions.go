package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/proc"
)

// versions is what each snapshot of a trail has at the paths where any of them differs from the start.
type versions struct {
	Trail
	repo    *Repo
	head    Snapshot
	start   map[string]entry
	changed map[string]map[string]entry // by tree
}

func (r *Repo) readVersions(ctx context.Context, trail Trail) (*versions, error) {
	v := &versions{
		Trail: trail, repo: r, head: trail.Start,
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

// heldAt returns the latest version of the work that the user's file, which is now, holds.
func (v *versions) heldAt(ctx context.Context, name string, now entry) (entry, error) {
	held, results := v.start[name], v.Results
	for i, w := range slices.Backward(v.Writes) {
		stands, err := v.stands(ctx, i, name, now)
		if err != nil {
			return entry{}, err
		}
		if stands {
			held = v.at(w.Of, name)
			results = results[max(0, len(results)-1):] // only the last can be newer than a write
			break
		}
	}
	for _, result := range results {
		contained, err := v.repo.contains(ctx, now, held, v.at(result, name), besideEdits)
		if err != nil {
			return entry{}, err
		}
		if contained {
			held = v.at(result, name)
		}
	}
	return held, nil
}

// stands reports whether write i brought a change to the file, and that change has not left it since.
func (v *versions) stands(ctx context.Context, i int, name string, now entry) (bool, error) {
	w := v.Writes[i]
	older := []entry{v.at(v.head, name), v.start[name]}
	for _, earlier := range v.Writes[:i] {
		older = append(older, v.at(earlier.After, name), v.at(earlier.Of, name))
	}
	from, to := v.at(w.Before, name), v.at(w.After, name)
	if from == to { // any change that the work makes here was in the file already
		from, to = older[len(older)-1], v.at(w.Of, name)
	}
	older = append(older, from)
	switch {
	case from == to:
		return false, nil
	case now == to:
		return true, nil
	case slices.Contains(older, now):
		return false, nil
	case now.id == to.id:
		return true, nil
	case slices.ContainsFunc(older, func(e entry) bool { return e.id == now.id }):
		return false, nil
	}
	reverted, err := v.repo.contains(ctx, now, to, from, apartFromEdits)
	return !reverted, err
}

// standingPaths lists the paths that write i changed, and at which it stands in files.
func (v *versions) standingPaths(ctx context.Context, i int, files Snapshot) ([]string, error) {
	if err := v.read(ctx, files); err != nil {
		return nil, err
	}
	var paths []string
	for name := range v.start {
		if v.at(v.Writes[i].Before, name) == v.at(v.Writes[i].After, name) {
			continue
		}
		stands, err := v.stands(ctx, i, name, v.at(files, name))
		if err != nil {
			return nil, err
		}
		if stands {
			paths = append(paths, name)
		}
	}
	return paths, nil
}

// nearness is how close to a change other edits may be for a file to count as containing it.
type nearness int

const (
	apartFromEdits nearness = iota // git merges the two with no conflict
	besideEdits                    // other lines may touch those that the change adds
)

// contains reports whether now has the change between from and to: merging it in would change nothing.
func (r *Repo) contains(ctx context.Context, now, from, to entry, near nearness) (bool, error) {
	switch {
	case from == to || now == to:
		return true, nil
	case now == from || !now.isRegular() || !to.isRegular() || from.exists() && !from.isRegular():
		return false, nil
	case from.exists() && from.mode != to.mode && now.mode != to.mode:
		return false, nil
	case now.id == to.id:
		return true, nil
	}
	texts, err := r.readBlobs(ctx, []entry{now, from, to})
	if err != nil {
		return false, err
	}
	dir, err := os.MkdirTemp("", "team-merge-")
	if err != nil {
		return false, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	args := []string{"merge-file", "--stdout", "--quiet"}
	// A union leaves the file as it is wherever the change only deletes, which proves nothing.
	if near == besideEdits && addsLine(texts[1], texts[2]) {
		args = append(args, "--union")
	}
	for i, name := range []string{"now", "from", "to"} {
		file := filepath.Join(dir, name)
		if err := os.WriteFile(file, []byte(texts[i]), 0o600); err != nil {
			return false, err
		}
		args = append(args, file)
	}
	merged, err := r.git.config("merge.conflictStyle=merge").run(ctx, args...)
	if _, unmerged := errors.AsType[*proc.ExitError](err); unmerged { // a conflict, or a binary file
		return false, nil
	}
	return merged == texts[0], err
}

// addsLine reports whether to has a line that from lacks.
func addsLine(from, to string) bool {
	known := map[string]bool{}
	for line := range strings.Lines(from) {
		known[line] = true
	}
	for line := range strings.Lines(to) {
		if !known[line] {
			return true
		}
	}
	return false
}
