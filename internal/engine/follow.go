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

// follow lays on the base what the user's files lack of an earlier run's result.
func follow(ctx context.Context, repo *git.Repo, start journal.Start, earlier *runstate.State) (journal.Start, error) {
	id := earlier.Start.Run
	switch {
	case earlier.Start.Project != start.Project:
		return start, fail.Usage("run %s is of another project, %s", id, earlier.Start.Project)
	case earlier.Status.Live():
		return start, fail.Usage("run %s is still running", id).Hint("to change its course: team replan %s TEXT", id)
	case earlier.Result == nil:
		return start, nil
	}
	earlier, err := earlier.WithCheckout(ctx, repo)
	if err != nil || earlier.IsApplied() {
		return start, err
	}
	held, err := earlier.Held.Snapshot(ctx)
	if err != nil {
		return start, err
	}
	both, err := repo.Replay(ctx, start.Base.Commit, held.Commit, earlier.Result.Commit)
	if len(both.Conflicts) > 0 {
		err = fail.Usage("the result of run %s conflicts with your files in %s", id, render.Few(both.Conflicts)).
			Hint("set those edits aside first")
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
