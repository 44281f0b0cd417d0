package git

import (
	"context"
	"maps"
	"os"
	"slices"
)

// withoutLitter returns the edits that are work. The files of the known commits count as tracked:
// a snapshot that lacked one of those, or had another version of it, would seem to undo it.
func (c checkout) withoutLitter(ctx context.Context, found edits, known knownFiles) (edits, error) {
	first := newSieve(c.dir, pathSet{})
	if !slices.ContainsFunc(slices.Concat(found.added, found.repositories), first.isLitter) &&
		!slices.ContainsFunc(found.changed, first.isRewritten) {
		return found, nil
	}
	index, err := c.git.readIndex(ctx)
	if err != nil {
		return edits{}, err
	}
	var trees []map[string]entry
	if known != nil {
		trees, err = known()
	}
	if err != nil {
		return edits{}, err
	}
	tracked := slices.Collect(maps.Keys(index))
	for _, tree := range trees {
		tracked = slices.AppendSeq(tracked, maps.Keys(tree))
	}
	s := newSieve(c.dir, newPathSet(tracked))
	found.added = slices.DeleteFunc(found.added, s.isLitter)
	found.repositories = slices.DeleteFunc(found.repositories, s.isLitter)
	found.changed = slices.DeleteFunc(found.changed, func(name string) bool {
		differs := func(tree map[string]entry) bool { return tree[name].exists() && tree[name] != index[name].entry }
		return first.isRewritten(name) && !slices.ContainsFunc(trees, differs)
	})
	return found, nil
}

// knownFiles reads the trees of some commits. It is called only when there is litter.
type knownFiles func() ([]map[string]entry, error)

// filesOf skips a commit that is "".
func (r *Repo) filesOf(ctx context.Context, commits []string) knownFiles {
	return func() ([]map[string]entry, error) {
		var trees []map[string]entry
		for _, commit := range commits {
			if commit == "" {
				continue
			}
			tree, err := r.readTree(ctx, commit)
			if err != nil {
				return nil, err
			}
			trees = append(trees, tree)
		}
		return trees, nil
	}
}

// Routine reports whether name, an untracked file or folder relative to the worktree, is a cache, an
// installed dependency or a log that no snapshot takes. A folder that is not there needs a final slash.
func (w *Worktree) Routine(name string) bool {
	if !newSieve(w.Dir, pathSet{}).isRoutine(name) {
		return false
	}
	s, err := w.sieve(context.Background())
	return err == nil && s.isRoutine(name)
}

// sieve returns a sieve for the worktree's files. It asks git again only when the index has changed.
func (w *Worktree) sieve(ctx context.Context) (sieve, error) {
	info, _ := os.Stat(w.files.index) // without an index nothing is tracked
	if info == nil {
		return newSieve(w.Dir, pathSet{}), nil
	}
	last := w.trackedAt
	if !os.SameFile(last, info) || !last.ModTime().Equal(info.ModTime()) || last.Size() != info.Size() {
		tracked, err := w.files.tracked(ctx)
		if err != nil {
			return sieve{}, err
		}
		w.tracked, w.trackedAt = tracked, info
	}
	return newSieve(w.Dir, w.tracked), nil
}

func (c checkout) tracked(ctx context.Context) (pathSet, error) {
	names, err := c.git.list(ctx, "ls-files", "-z")
	return newPathSet(names), err
}

// litterIn returns the largest pieces of the untracked names that are litter.
func (c checkout) litterIn(ctx context.Context, names []string) ([]string, error) {
	litter, err := newSieve(c.dir, pathSet{}).litterIn(names)
	if err != nil || len(litter) == 0 {
		return nil, err
	}
	tracked, err := c.tracked(ctx)
	if err != nil {
		return nil, err
	}
	return newSieve(c.dir, tracked).litterIn(litter)
}
