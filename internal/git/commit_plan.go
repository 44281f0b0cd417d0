package git

import (
	"context"
	"fmt"
	"slices"
)

// PlannedCommit is a commit of one change, and nothing else, on the user's own branch.
type PlannedCommit struct {
	On     Head
	Parent Snapshot // a commit with no files before the first
	Files  Snapshot
	Made   string // the commit, if CommitChange has made it already; the rest is then zero
}

// Mark is the reflog entry by which a commit is known again. It is written together with the commit.
type Mark string

// MarkOf is the mark of the commit that ends with this write to the user's files.
func MarkOf(before, after Snapshot) Mark {
	return Mark(fmt.Sprintf("commit (team %.12s..%.12s)", before.Commit, after.Commit))
}

// PlanCommit plans the commit of the change between two commits, and changes nothing.
// It fails when the change touches a file that had uncommitted edits, or the user could not commit now.
func (r *Repo) PlanCommit(ctx context.Context, from, to string, mark Mark) (plan PlannedCommit, err error) {
	changes, err := r.compare(ctx, from, to)
	if err != nil {
		return plan, err
	}
	head, err := r.Head(ctx)
	if err != nil {
		return plan, err
	}
	dirty, err := r.dirty(ctx, head.Commit, changes)
	if err != nil {
		return plan, err
	}
	if len(dirty) > 0 {
		plan.Made, err = r.markedCommit(ctx, mark)
		if err == nil && plan.Made == "" {
			err = errDirty(dirty)
		}
		return plan, err
	}
	if err := r.checkCanCommit(ctx); err != nil {
		return plan, err
	}
	plan.On = head
	plan.Parent, err = r.orEmpty(ctx, head.Commit)
	if err == nil {
		plan.Files, err = r.commitWith(ctx, plan.Parent.Commit, changes, "What would be committed")
	}
	return plan, err
}

func (r *Repo) orEmpty(ctx context.Context, commit string) (Snapshot, error) {
	if commit == "" {
		return r.Empty(ctx)
	}
	return r.Resolve(ctx, commit)
}

func errDirty(paths []string) error {
	return fmt.Errorf("the change touches files that had uncommitted edits: %s", nameSome(paths))
}

// dirty returns the changed paths at which HEAD or the index is not what the change starts from.
func (r *Repo) dirty(ctx context.Context, head string, changes []difference) (paths []string, err error) {
	var committed map[string]entry
	if head != "" {
		if committed, err = r.readTree(ctx, head); err != nil {
			return nil, err
		}
	}
	index, err := r.git.readIndex(ctx)
	if err != nil {
		return nil, err
	}
	var added, deleted []string
	for _, c := range changes {
		if committed[c.Path] != c.from || index[c.Path].entry != c.from || index[c.Path].conflicted {
			paths = append(paths, c.Path)
		}
		if !c.from.exists() {
			added = append(added, c.Path)
		} else if !c.to.exists() {
			deleted = append(deleted, c.Path)
		}
	}
	// A new file also displaces a file where it needs a folder, and a folder of its own name.
	fresh, gone := newPathSet(added), newPathSet(deleted)
	displaced := func(name string) bool {
		return (fresh.above[name] || fresh.covers(name)) && !fresh.members[name] && !gone.members[name]
	}
	for name := range committed {
		if displaced(name) {
			paths = append(paths, name)
		}
	}
	for name := range index {
		if displaced(name) {
			paths = append(paths, name)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// markedCommit returns the latest commit that was made under mark, or "" when HEAD does not contain one.
func (r *Repo) markedCommit(ctx context.Context, mark Mark) (string, error) {
	head, err := r.Head(ctx)
	if err != nil || head.Commit == "" {
		return "", err
	}
	commit, err := r.git.line(ctx,
		"rev-list", "-1", "--walk-reflogs", "--fixed-strings", "--grep-reflog="+string(mark), "HEAD", "--")
	if err != nil || commit == "" {
		return "", err
	}
	if err = r.git.do(ctx, "merge-base", "--is-ancestor", commit, head.Commit); answeredNo(err) {
		return "", nil
	}
	return commit, err
}
