package git

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"agent-team/internal/fail"
)

// Branch returns the commit of the local branch, or "" when there is none.
func (r *Repo) Branch(ctx context.Context, name string) (string, error) {
	refs, err := r.Refs(ctx, branchPrefix+name)
	return refs[branchPrefix+name], err
}

// CheckNewBranch refuses a name that a new branch cannot have.
func (r *Repo) CheckNewBranch(ctx context.Context, name string) error {
	if name == "HEAD" || strings.HasPrefix(name, "-") || r.git.do(ctx, "check-ref-format", branchPrefix+name) != nil {
		return cmp.Or[error](context.Cause(ctx), fail.Usage("%q cannot be the name of a branch", name).
			Hint("use letters, digits, - and /, as in fix/empty-list"))
	}
	refs, err := r.Refs(ctx, branchPrefix)
	for ref := range refs {
		other := strings.TrimPrefix(ref, branchPrefix)
		if other == name || strings.HasPrefix(other, name+"/") || strings.HasPrefix(name, other+"/") {
			return fail.Usage("the branch %s exists already", other).Hint("choose another name")
		}
	}
	return err
}

// CheckedOut reports whether any worktree has the branch checked out or is rebasing it.
func (r *Repo) CheckedOut(ctx context.Context, name string) (bool, error) {
	return r.inUse(ctx, branchPrefix+name)
}

// MoveBranch points the branch at commit, provided that it is at from. With from "" it must not exist.
func (r *Repo) MoveBranch(ctx context.Context, name, commit, from string) error {
	return r.updateRef(ctx, branchPrefix+name, commit, from)
}

// DeleteBranch removes the branch, provided that it is at commit.
func (r *Repo) DeleteBranch(ctx context.Context, name, commit string) error {
	return r.git.do(ctx, "update-ref", "--no-deref", "-d", branchPrefix+name, commit)
}

// DeleteRefs removes every ref that begins with prefix.
func (r *Repo) DeleteRefs(ctx context.Context, prefix string) error {
	refs, err := r.Refs(ctx, prefix)
	if err != nil || len(refs) == 0 {
		return err
	}
	var orders strings.Builder
	for ref := range refs {
		fmt.Fprintf(&orders, "delete %s\n", ref)
	}
	return r.git.input(orders.String()).do(ctx, "update-ref", "--no-deref", "--stdin")
}

// OnABranch reports whether any local or remote branch holds the commit.
func (r *Repo) OnABranch(ctx context.Context, commit string) (bool, error) {
	out, err := r.git.run(ctx, "for-each-ref", "--count=1", "--contains", commit, branchPrefix, "refs/remotes/")
	return out != "", err
}

// RefsHolding lists the local and remote branches and the tags that hold the commit.
func (r *Repo) RefsHolding(ctx context.Context, commit string) ([]string, error) {
	out, err := r.git.run(ctx, "for-each-ref", "--format=%(refname)", "--contains", commit,
		branchPrefix, "refs/remotes/", "refs/tags/")
	return strings.Fields(out), err
}

// CommitOn commits the draft on parent, moves a branch that is not checked out there from tip, and returns the commit.
func (r *Repo) CommitOn(ctx context.Context, branch, tip, parent string, draft Draft) (string, error) {
	commit, err := r.commitAsUser(ctx, draft, parent)
	if err != nil {
		return "", err
	}
	return commit, r.MoveBranch(ctx, branch, commit, tip)
}
