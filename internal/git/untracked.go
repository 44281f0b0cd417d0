package git

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Untracked lists, sorted, what the worktree holds besides its tracked files, ignored or not. A folder stands for all in it.
func (w *Worktree) Untracked(ctx context.Context) ([]string, error) {
	names, err := w.files.untracked(ctx, "--directory")
	if err != nil {
		return nil, fmt.Errorf("list the untracked files in %q: %w", w.Dir, err)
	}
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, "/")
	}
	slices.Sort(names)
	return names, nil
}

// IgnoredNames lists what the user's checkout has and git ignores. A name that ends in a slash stands for all in that folder.
func (r *Repo) IgnoredNames(ctx context.Context) ([]string, error) {
	files, discard, err := r.scratchCopy()
	if err != nil {
		return nil, err
	}
	defer discard()
	return files.untracked(ctx, "--ignored", "--exclude-standard", "--directory")
}
