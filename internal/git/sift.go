package git

import (
	"context"
	"maps"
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

// sieve returns a sieve for the worktree's files.
func (w *Worktree) sieve(ctx context.Context) (sieve, error) {
	tracked, err := w.files.tracked(ctx)
	return newSieve(w.Dir, tracked), err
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
