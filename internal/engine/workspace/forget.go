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
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
)

// OnlyCopy describes work that exists only in this run, and would be lost if the run were forgotten. It returns ""
// if there is none.
func (pool *Pool) OnlyCopy(ctx context.Context) (string, error) {
	spaces, err := pool.existing()
	if err != nil {
		return "", err
	}
	for _, w := range spaces {
		if why, err := w.unsafe(ctx); err != nil || why != "" {
			return "the worktree " + w.Dir + ", since " + why, err
		}
	}
	refs, err := pool.repo.Refs(ctx, pool.start.Ref(""))
	if err != nil {
		return "", err
	}
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		if strings.HasPrefix(ref, pool.start.Ref("kept/")) || strings.HasPrefix(ref, pool.start.Ref("left-out/")) {
			return "the files in " + ref, nil
		}
	}
	state := engine.Look(pool.log, func(s *runstate.State) *runstate.State { return s })
	if hidden, err := pool.hiddenOriginals(ctx, state, refs); err != nil || hidden != "" {
		return hidden, err
	}
	if state.Result == nil {
		return pool.unfinishedWork(ctx, state, refs)
	}
	if safe, err := pool.ResultIsElsewhere(ctx); err != nil || !safe {
		return "its result, which is neither in your files nor on a branch of yours", err
	}
	return pool.droppedWork(ctx, state, refs)
}

// droppedWork describes the work of a subtask that a replan has taken out of the result, unless the user has it.
func (pool *Pool) droppedWork(ctx context.Context, s *runstate.State, refs map[string]string) (string, error) {
	for _, id := range s.JobIDs() {
		ref, base := s.Start.JobRef(id), s.Job(id).Base
		if !s.IsDropped(id) || id.Subtask() != string(id) || refs[ref] == "" || base.Commit == "" {
			continue
		}
		if safe, err := pool.isElsewhere(ctx, base, ref); err != nil || !safe {
			return "the work of " + id.String() + ", which a replan dropped: it is in " + ref, err
		}
	}
	return "", nil
}

// isElsewhere reports whether each change from base to ref is seen in the user's files or on a branch of theirs.
func (pool *Pool) isElsewhere(ctx context.Context, base git.Snapshot, ref string) (bool, error) {
	work, err := pool.repo.Resolve(ctx, ref)
	if err != nil {
		return false, err
	}
	held, err := pool.repo.Held(ctx, git.Trail{Head: pool.start.Head, Start: base, Results: []git.Snapshot{work}})
	if err != nil {
		return false, err
	}
	return held.RestIsOn(ctx, git.Branches{Except: branchesOfRuns}, work)
}

// branchesOfRuns matches the branches that runs make. They hold no work safe, since each goes when its run does.
const branchesOfRuns = "team[/-][0-9]*"

func (pool *Pool) unfinishedWork(ctx context.Context, s *runstate.State, refs map[string]string) (string, error) {
	applied, err := pool.appliedSubtasks(ctx, s)
	if err != nil {
		return "", err
	}
	for _, id := range s.JobIDs() {
		ref, base := s.Start.JobRef(id), s.Job(id).Base
		if s.Pipeline() != nil { // its stages are never opened: they share the run's worktree
			id, ref, base = journal.Integration, s.Start.JobRef(journal.Integration), s.Start.Base
		}
		if base.Commit == "" || refs[ref] == "" {
			continue
		}
		// A subtask shares its ref with the merge that it starts from.
		work, err := pool.repo.Resolve(ctx, ref)
		if err != nil || work.Tree != base.Tree && work.Tree != applied[journal.JobID(id.Subtask())].Tree {
			return "the work of " + id.String(), err
		}
	}
	return "", nil
}

// appliedSubtasks returns each subtask's work as it was applied, provided that the user's files still hold all of it.
func (pool *Pool) appliedSubtasks(ctx context.Context, s *runstate.State) (map[journal.JobID]git.Snapshot, error) {
	if len(s.Applied) == 0 {
		return nil, nil
	}
	held, err := pool.repo.Held(ctx, s.Trail())
	if err != nil || !held.Is(s.Applied[len(s.Applied)-1].Of) {
		return nil, err
	}
	return s.Brought, nil
}

// hiddenOriginals describes content of the user's files that only the run's refs still have, or returns "". This is
// content that a git filter strips, such as a notebook's output, and that an apply has overwritten.
func (pool *Pool) hiddenOriginals(ctx context.Context, s *runstate.State, refs map[string]string) (string, error) {
	// before maps the tree of each apply's unfiltered originals to git's own snapshot of the user's files at that
	// time.
	before := map[string]git.Snapshot{}
	for _, e := range s.Events {
		if e.Type == journal.Delivering {
			before[e.Delivery.Originals.Tree] = e.Delivery.Before
		}
	}
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		if !strings.HasPrefix(ref, s.Start.Ref("originals/")) {
			continue
		}
		originals, err := pool.repo.Resolve(ctx, ref)
		if err != nil {
			return "", err
		}
		hidden, err := pool.repo.OnlyInOriginals(ctx, originals, before[originals.Tree])
		if err != nil || len(hidden) > 0 {
			return "what a git filter hid of " + render.Few(hidden) + ", which is in " + ref, err
		}
	}
	return "", nil
}

// ResultIsElsewhere reports whether the run has a result, and each of its changes is seen in the user's files or in
// the history of a branch of theirs.
func (pool *Pool) ResultIsElsewhere(ctx context.Context) (bool, error) {
	s := engine.Look(pool.log, func(s *runstate.State) *runstate.State { return s })
	if s.Result == nil {
		return false, nil
	}
	held, err := pool.repo.Held(ctx, s.Trail())
	if err != nil || held.Is(s.Result.Snapshot) {
		return err == nil, err
	}
	branches := git.Branches{Except: branchesOfRuns}
	tip, stays, err := pool.ownBranch(ctx, s.Result)
	if err != nil {
		return false, err
	}
	if stays {
		branches.Also = tip
	}
	return held.RestIsOn(ctx, branches, s.Result.Snapshot)
}

// ownBranch returns the commit of the result's branch, or "" if the branch is gone. theirs reports whether the user
// has moved the branch or checked it out.
func (pool *Pool) ownBranch(ctx context.Context, result *journal.Result) (tip string, theirs bool, err error) {
	tip, err = pool.repo.Branch(ctx, result.Branch)
	if err != nil || tip == "" {
		return "", false, err
	}
	used, err := pool.repo.CheckedOut(ctx, result.Branch)
	return tip, used || tip != cmp.Or(result.Tip, result.Commit), err
}

// DropBranch removes the result's branch, if it has one that the user has not made theirs.
func (pool *Pool) DropBranch(ctx context.Context, result *journal.Result) error {
	tip, theirs, err := pool.ownBranch(ctx, result)
	if err != nil || tip == "" || theirs {
		return err
	}
	return pool.repo.DeleteBranch(ctx, result.Branch, tip)
}

// Erase removes the run's worktrees, its refs and its own branch, whatever they hold. A branch that the user has
// moved or checked out is theirs, and stays.
func (pool *Pool) Erase(ctx context.Context) error {
	spaces, err := pool.existing()
	for _, w := range spaces {
		err = errors.Join(err, w.remove(ctx))
	}
	if err != nil {
		return err
	}
	for _, e := range engine.Look(pool.log, func(s *runstate.State) []journal.Event { return s.Events }) {
		if e.Type != journal.Produced {
			continue
		}
		if err := pool.DropBranch(ctx, e.Result); err != nil {
			return err
		}
	}
	return cmp.Or(pool.repo.DeleteRefs(ctx, pool.start.Ref("")), os.RemoveAll(pool.start.Worktrees))
}
