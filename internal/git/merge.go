package git

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"agent-team/internal/lazy"
)

// Merge is two lines of work combined. With conflicts, the snapshot holds git's
// markers. Some conflicts have none (a binary file, an edit to a deleted file);
// Messages describes them all.
type Merge struct {
	Snapshot
	Conflicts []string `json:"conflicts,omitempty"`
	Messages  string   `json:"messages,omitempty"`
}

// Merge combines two commits without touching any file. When one contains the
// other it is the result; otherwise the result has both as parents.
func (r *Repo) Merge(ctx context.Context, ours, theirs string) (Merge, error) {
	counts, err := r.git.line(ctx, "rev-list", "--left-right", "--count", "--end-of-options", ours+"..."+theirs, "--")
	if err != nil {
		return Merge{}, fmt.Errorf("merge %s and %s: %w", ours, theirs, err)
	}
	var merge Merge
	switch onlyOurs, onlyTheirs, _ := strings.Cut(counts, "\t"); {
	case onlyTheirs == "0":
		merge.Snapshot, err = r.Resolve(ctx, ours)
	case onlyOurs == "0":
		merge.Snapshot, err = r.Resolve(ctx, theirs)
	default:
		return r.merge(ctx, ours, theirs, "Merge two lines of work", ours, theirs)
	}
	return merge, err
}

// Replay lays the change between from and to on onto, however the three are related. The result's parent is onto.
func (r *Repo) Replay(ctx context.Context, onto, from, to string) (Merge, error) {
	const message = "Replay a change"
	if onto == from {
		snapshot, err := r.CommitTree(ctx, to+"^{tree}", message, onto)
		return Merge{Snapshot: snapshot}, err
	}
	// Before git 2.40 the only way to choose a merge's base is to make it the parent of both sides.
	var sides [2]Snapshot
	for i, commit := range []string{onto, to} {
		var err error
		if sides[i], err = r.CommitTree(ctx, commit+"^{tree}", "One side of a replay", from); err != nil {
			return Merge{}, err
		}
	}
	return r.merge(ctx, sides[0].Commit, sides[1].Commit, message, onto)
}

func (r *Repo) merge(ctx context.Context, ours, theirs, message string, parents ...string) (Merge, error) {
	fields, err := r.git.config("merge.conflictStyle=merge", "merge.renames=true", "merge.directoryRenames=conflict").
		list(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--end-of-options", ours, theirs)
	// A bad revision exits 1 as a conflict does, but prints no tree.
	if err != nil && (!answeredNo(err) || len(fields) == 0) {
		return Merge{}, fmt.Errorf("merge %s and %s: %w", ours, theirs, err)
	}
	var merge Merge
	if err != nil {
		merge.Conflicts, merge.Messages = parseConflicts(fields[1:])
	}
	merge.Snapshot, err = r.CommitTree(ctx, fields[0], message, parents...)
	return merge, err
}

// parseConflicts reads what merge-tree prints after the tree: the conflicted
// paths, an empty field, and for each message a count, that many paths, a kind and a text.
func parseConflicts(fields []string) (paths []string, messages string) {
	end := slices.Index(fields, "")
	if end < 0 {
		return fields, ""
	}
	var mentioned, texts []string
	for rest := fields[end+1:]; len(rest) > 0; {
		n, err := strconv.Atoi(rest[0])
		if err != nil || len(rest) < n+3 {
			break // advice in prose may follow
		}
		if rest[n+1] != "Auto-merging" {
			mentioned = append(mentioned, rest[1:n+1]...)
			texts = append(texts, strings.TrimSpace(rest[n+2]))
		}
		rest = rest[n+3:]
	}
	if paths = fields[:end]; len(paths) == 0 {
		paths = mentioned // a conflict over a renamed folder belongs to no one file
	}
	return paths, strings.Join(texts, "\n")
}

// conflictMarker leaves out the row of equals signs, which also underlines headings.
var conflictMarker = lazy.Regexp(`(?m)^(<{7,}|>{7,}) `)

// Unresolved returns those of paths that hold conflict markers in commit.
func (r *Repo) Unresolved(ctx context.Context, commit string, paths []string) ([]string, error) {
	tree, err := r.readTree(ctx, commit)
	if err != nil {
		return nil, err
	}
	files := make([]entry, len(paths))
	for i, name := range paths {
		if !tree[name].isSubmodule() {
			files[i] = tree[name]
		}
	}
	texts, err := r.readBlobs(ctx, files)
	var unresolved []string
	for i, text := range texts {
		if conflictMarker.MatchString(text) {
			unresolved = append(unresolved, paths[i])
		}
	}
	return unresolved, err
}
