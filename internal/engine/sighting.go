package engine

import (
	"context"

	"agent-team/internal/git"
	"agent-team/internal/runstate"
)

// WithCheckout returns a copy of the state that answers from the user's files and branches where the run's work is.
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

// BranchHolds reports whether the branch that the run last committed on still holds that work. The user may have
// added to it or rewritten it. But they may also have reset it, reverted the commit, or used the name for other work.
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
	if s.Start.Base.Tree == b.Of.Tree { // any branch holds a change of nothing
		return false, nil
	}
	return repo.HasChange(ctx, tip, s.Start.Base, b.Of)
}
