package workspace

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

// OnlyCopy says which work would be lost with the run, or "" for none.
func (pool *Pool) OnlyCopy(ctx context.Context) (string, error) {
	r := pool.run
	spaces, err := pool.existing()
	if err != nil {
		return "", err
	}
	for _, w := range spaces {
		if why, err := w.unsafe(ctx); err != nil || why != "" {
			return "the worktree " + w.Dir + ", since " + why, err
		}
	}
	refs, err := r.Repo.Refs(ctx, r.Ref(""))
	if err != nil {
		return "", err
	}
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		if strings.HasPrefix(ref, r.Ref("kept/")) || strings.HasPrefix(ref, r.Ref("left-out/")) {
			return "the files in " + ref, nil
		}
	}
	state := engine.Look(r, func(s *runstate.State) *runstate.State { return s })
	if state.Result == nil {
		return pool.unfinishedWork(ctx, state, refs)
	}
	if safe, err := pool.resultIsElsewhere(ctx, state); err != nil || safe {
		return "", err
	}
	return "its result, which is neither in your files nor on a branch of yours", nil
}

func (pool *Pool) unfinishedWork(ctx context.Context, s *runstate.State, refs map[string]string) (string, error) {
	for _, e := range s.Events {
		if e.Type != journal.Opened || refs[s.Start.JobRef(e.Job)] == "" {
			continue
		}
		work, err := pool.run.Repo.Resolve(ctx, s.Start.JobRef(e.Job))
		if err != nil || work.Tree != s.Job(e.Job).Base.Tree {
			return "the work of " + e.Job.String(), err
		}
	}
	return "", nil
}

func (pool *Pool) resultIsElsewhere(ctx context.Context, s *runstate.State) (bool, error) {
	seen, err := engine.WithCheckout(ctx, pool.run.Repo, s)
	if err != nil || seen.IsApplied() {
		return true, err
	}
	commit := s.Commit
	if s.IsBranched() {
		commit = s.Branching.Commit
	} else if !s.IsApplied() {
		commit = "" // it is of an earlier result
	}
	if _, gone := pool.run.Repo.Resolve(ctx, cmp.Or(commit, "-")); gone != nil {
		return false, nil //nolint:nilerr // there is no such commit, or git has dropped it with its branch
	}
	return pool.run.Repo.OnABranch(ctx, commit)
}

// Erase removes the run's worktrees, its refs and its own branch, whatever they hold. A branch that the user has
// moved or checked out is theirs, and stays.
func (pool *Pool) Erase(ctx context.Context) error {
	r := pool.run
	spaces, err := pool.existing()
	for _, w := range spaces {
		err = errors.Join(err, w.remove(ctx))
	}
	if err != nil {
		return err
	}
	for _, e := range engine.Look(r, func(s *runstate.State) []journal.Event { return s.Events }) {
		if e.Type != journal.Produced {
			continue
		}
		tip, err := r.Repo.Branch(ctx, e.Result.Branch)
		used, usedErr := r.Repo.CheckedOut(ctx, e.Result.Branch)
		if err = cmp.Or(err, usedErr); err == nil && !used && tip == cmp.Or(e.Result.Tip, e.Result.Commit) {
			err = r.Repo.DeleteBranch(ctx, e.Result.Branch, tip)
		}
		if err != nil {
			return err
		}
	}
	return cmp.Or(r.Repo.DeleteRefs(ctx, r.Ref("")), os.RemoveAll(r.Worktrees))
}
