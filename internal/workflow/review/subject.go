package review

import (
	"cmp"
	"context"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
)

// Subject is a change to review.
type Subject struct {
	journal.Review
	Name string // for people, such as "main..HEAD"
}

// Empty reports whether there is nothing to review.
func (s Subject) Empty() bool { return s.From.Tree == s.To.Tree }

// Find returns the change that span names: BASE..HEAD, BASE...HEAD or BASE. For "" that is
// the uncommitted changes, else the user's branch against the default branch.
func Find(ctx context.Context, repo *git.Repo, span string) (Subject, error) {
	if span != "" {
		base, tip, found := strings.Cut(span, "...")
		if !found {
			base, tip, _ = strings.Cut(span, "..")
		}
		return between(ctx, repo, cmp.Or(base, "HEAD"), cmp.Or(tip, "HEAD"))
	}
	head, err := repo.Head(ctx)
	if err != nil {
		return Subject{}, err
	}
	if s, err := uncommitted(ctx, repo, head); err != nil || !s.Empty() || head.Commit == "" {
		return s, err
	}
	base, err := repo.DefaultBranch(ctx)
	if err != nil {
		return Subject{}, err
	}
	if base == "" {
		return Subject{}, fail.Usage("nothing is uncommitted, and there is no default branch to compare with").Hint("name the base: team review BASE")
	}
	s, err := between(ctx, repo, base, "HEAD")
	s.Name = base + ".." + cmp.Or(head.Branch, "HEAD")
	return s, err
}

func uncommitted(ctx context.Context, repo *git.Repo, head git.Head) (s Subject, err error) {
	s.Name, s.Uncommitted = "the uncommitted files", true
	if head.Commit == "" {
		s.From, err = repo.Empty(ctx)
	} else {
		s.From, err = repo.Resolve(ctx, head.Commit)
	}
	if err == nil {
		s.To, err = repo.Snapshot(ctx, s.From.Commit)
	}
	return s, err
}

// between compares from the merge base, so that what base has gained since is not taken for the change's doing.
func between(ctx context.Context, repo *git.Repo, base, tip string) (s Subject, err error) {
	s.Name = base + ".." + tip
	from, err := revision(ctx, repo, base)
	if err != nil {
		return s, err
	}
	if s.To, err = revision(ctx, repo, tip); err != nil {
		return s, err
	}
	fork, err := repo.MergeBase(ctx, from.Commit, s.To.Commit)
	if err != nil {
		return s, err
	}
	if fork == "" {
		return s, fail.Usage("%q and %q have no commit in common", base, tip).Hint("in a shallow clone, first: git fetch --unshallow")
	}
	s.From, err = repo.Resolve(ctx, fork)
	return s, err
}

func revision(ctx context.Context, repo *git.Repo, name string) (git.Snapshot, error) {
	commit, err := repo.Resolve(ctx, name)
	if err != nil {
		err = cmp.Or[error](ctx.Err(), fail.Usage("%q names no commit in this repository", name).Hint("see the branches: git branch --all"))
	}
	return commit, err
}

// CheckedOut refuses a change that is not in the user's files, since that is where its fixes would go.
func (s Subject) CheckedOut(ctx context.Context, repo *git.Repo) error {
	head, err := repo.Head(ctx)
	if err != nil || s.Uncommitted || head.Commit == s.To.Commit {
		return err
	}
	return fail.Usage("--fix changes your files, and they are not at the end of %s", s.Name).
		Hint("switch to that branch first")
}
