package git

import (
	"context"
	"fmt"
	"strings"
)

// MergeBase returns the commit at which two histories part, or "" when they share none.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	commit, err := r.git.line(ctx, "merge-base", "--end-of-options", a, b)
	if err != nil && !answeredNo(err) {
		return "", fmt.Errorf("find where %s and %s part: %w", a, b, err)
	}
	return commit, nil
}

// Messages returns the messages of the commits that to has and from lacks, oldest first.
func (r *Repo) Messages(ctx context.Context, from, to string) (string, error) {
	text, err := r.git.run(ctx, "rev-list", "--reverse", "--topo-order", "--encoding=UTF-8", "--no-commit-header",
		"--format=commit %h%n%B", "--end-of-options", from+".."+to, "--")
	if err != nil {
		return "", fmt.Errorf("read the commits from %s to %s: %w", from, to, err)
	}
	return strings.TrimSpace(text), nil
}

// DefaultBranch names the branch that work is merged into, or returns "" when nothing tells which that is.
// The remote has the first word; without one the usual names are tried.
func (r *Repo) DefaultBranch(ctx context.Context) (string, error) {
	const remotes = "refs/remotes/"
	remote, err := r.git.line(ctx, "symbolic-ref", "-q", remotes+"origin/HEAD")
	if err != nil && !answeredNo(err) {
		return "", fmt.Errorf("read origin/HEAD: %w", err)
	}
	configured, err := r.git.line(ctx, "config", "--default=main", "init.defaultBranch")
	if err != nil {
		return "", err
	}
	candidates := []string{remote}
	for _, name := range []string{"main", "master", configured, "trunk"} {
		candidates = append(candidates, branchPrefix+name, remotes+"origin/"+name)
	}
	refs, err := r.Refs(ctx, "refs/")
	for _, ref := range candidates {
		if refs[ref] != "" {
			return strings.TrimPrefix(strings.TrimPrefix(ref, branchPrefix), remotes), nil
		}
	}
	return "", err
}

// Empty returns a commit with no files and no parent, to stand for what came before the first commit.
func (r *Repo) Empty(ctx context.Context) (Snapshot, error) {
	tree, err := r.git.line(ctx, "mktree")
	if err != nil {
		return Snapshot{}, err
	}
	return r.CommitTree(ctx, tree, "No files")
}

// Subjects returns the first lines of the latest commits up to commit, without merges.
func (r *Repo) Subjects(ctx context.Context, commit string, most int) ([]string, error) {
	out, err := r.git.line(ctx, "rev-list", "--no-merges", fmt.Sprint("--max-count=", most), "--encoding=UTF-8",
		"--no-commit-header", "--format=%s", "--end-of-options", commit, "--")
	return strings.FieldsFunc(out, func(r rune) bool { return r == '\n' }), err
}

// Message returns the whole message of a commit.
func (r *Repo) Message(ctx context.Context, commit string) (string, error) {
	out, err := r.git.run(ctx, "rev-list", "-1", "--encoding=UTF-8", "--no-commit-header", "--format=%B",
		"--end-of-options", commit, "--")
	return strings.TrimSpace(out), err
}
