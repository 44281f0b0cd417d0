package git

import (
	"context"
	"slices"
)

// Branches chooses among the local and remote branches.
type Branches struct {
	Except string // a pattern for the names of the local ones to leave out
	Also   string // a commit to count as one of them, or ""
}

// RestIsOn reports whether each change of work that the user's files do not hold was committed on one of the
// branches since the trail's start, by whomever. work is one of the trail's results.
func (h *Held) RestIsOn(ctx context.Context, branches Branches, work Snapshot) (bool, error) {
	v := h.versions
	var rest []string
	for name, e := range v.changed[work.Tree] {
		if h.entries[name] != e {
			rest = append(rest, name)
		}
	}
	if len(rest) == 0 {
		return true, nil
	}
	committed, err := v.repo.committedVersions(ctx, branches, v.Head, rest)
	if err != nil {
		return false, err
	}
	const mostRead = 20 // of a file's versions, oldest first: work is usually committed soon
	found := false
	err = v.settle(ctx, func() {
		found = true
		for _, name := range rest {
			wanted, versions := v.at(work, name), committed[name]
			holdsIt := func(e entry) bool {
				held, _ := v.heldAt(name, e)
				return held == wanted
			}
			oldest := versions[:min(len(versions), mostRead)]
			if !slices.Contains(versions, wanted) && !slices.ContainsFunc(oldest, holdsIt) {
				found = false
			}
		}
	})
	return found && err == nil, err
}

// committedVersions returns what commits on the branches have made of each of paths, oldest first.
// It leaves out merges, and the history of since unless that is "".
func (r *Repo) committedVersions(
	ctx context.Context, branches Branches, since string, paths []string,
) (map[string][]entry, error) {
	args := []string{"rev-list", "--reverse", "--no-merges", "--remotes", "--exclude=" + branches.Except, "--branches"}
	if branches.Also != "" {
		args = append(args, branches.Also)
	}
	if since != "" {
		args = append(args, "^"+since)
	}
	commits, err := r.git.run(ctx, append(args, "--")...)
	if err != nil || commits == "" {
		return nil, err
	}
	args = []string{"--stdin", "-r", "--root", "--no-commit-id", "--"}
	const mostNamed = 100 // naming paths only saves time, and a command line has a limit
	if len(paths) <= mostNamed {
		args = append(args, paths...)
	}
	changes, err := r.git.with("GIT_LITERAL_PATHSPECS=1").input(commits).differences(ctx, "diff-tree", args...)
	versions := map[string][]entry{}
	for _, c := range changes {
		versions[c.Path] = append(versions[c.Path], c.to)
	}
	return versions, err
}
