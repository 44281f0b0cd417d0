package engine

import (
	"context"

	"agent-team/internal/git"
	"agent-team/internal/runstate"
)

// WithCheckout returns a copy of the state that knows whether the run's work is applied or committed. It reads that
// from the user's files and branches, and not from the journal.
func WithCheckout(ctx context.Context, repo *git.Repo, s *runstate.State) (*runstate.State, error) {
	var seen runstate.Sighting
	var err error
	seen.Files, err = repo.Held(ctx, s.Trail())
	if err == nil && s.Commit != "" {
		seen.Committed, err = isInHistory(ctx, repo, s.Commit)
	}
	if err == nil {
		seen.Branched, err = BranchHolds(ctx, repo, s)
	}
	if err != nil {
		return nil, err
	}
	return s.Seen(seen), nil
}

func isInHistory(ctx context.Context, repo *git.Repo, commit string) (bool, error) {
	if _, gone := repo.Resolve(ctx, commit); gone != nil {
		return false, context.Cause(ctx)
	}
	if onABranch, err := repo.OnABranch(ctx, commit); err != nil || onABranch {
		return onABranch, err
	}
	head, err := repo.Head(ctx)
	if err != nil || head.Commit == "" {
		return false, err
	}
	return repo.Descends(ctx, head.Commit, commit)
}

// BranchHolds reports whether the branch that the run last committed on still contains that work. It does if the
// user has added commits or rebased it. It does not if they have reset it, reverted the commit or reused the name.
func BranchHolds(ctx context.Context, repo *git.Repo, s *runstate.State) (bool, error) {
	b := s.Branching
	if b == nil || b.Commit == "" {
		return false, nil
	}
	tip, err := repo.Branch(ctx, b.Name)
	if err != nil || tip == "" || tip == b.Commit {
		return tip != "", err
	}
	descends, err := repo.Descends(ctx, tip, b.Commit)
	if _, gone := repo.Resolve(ctx, b.Of.Commit); err != nil || gone != nil {
		return descends, err
	}
	if descends {
		reverted, err := repo.LacksChange(ctx, tip, s.Start.Base, b.Of)
		return !reverted, err
	}
	// An empty change would be found on any branch, so finding it would prove nothing.
	if s.Start.Base.Tree == b.Of.Tree {
		return false, nil
	}
	return repo.HasChange(ctx, tip, s.Start.Base, b.Of)
}
