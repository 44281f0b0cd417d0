package engine

import (
	"cmp"
	"context"

	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
)

// follow lays an earlier run's result on the base, unless it is in the user's files already.
func follow(ctx context.Context, repo *git.Repo, start journal.Start, earlier *runstate.State) (journal.Start, error) {
	id := earlier.Start.Run
	switch {
	case earlier.Start.Project != start.Project:
		return start, fail.Usage("run %s is of another project, %s", id, earlier.Start.Project)
	case earlier.Status.Live():
		return start, fail.Usage("run %s is still running", id).Hint("to change its course: team replan %s TEXT", id)
	case earlier.Result == nil || earlier.IsApplied():
		return start, nil
	}
	both, err := repo.Replay(ctx, start.Base.Commit, earlier.Delivered().Commit, earlier.Result.Commit)
	if len(both.Conflicts) > 0 {
		err = fail.Usage("the result of run %s conflicts with your files in %s", id, render.Few(both.Conflicts)).Hint("set those edits aside first")
	}
	start.Origin, start.Base, start.Doubt = start.Base, both.Snapshot, earlier.Result.Doubt
	return start, err
}

// EarlierKey is the key of the event that tells of the run that this one follows.
const EarlierKey = "earlier-run"

// Earlier is what that event says, or "".
func (r *Run) Earlier() string {
	return Look(r, func(s *runstate.State) string {
		event, _ := s.Finished(EarlierKey)
		return cmp.Or(event.Steer, &journal.Steer{}).Text
	})
}
