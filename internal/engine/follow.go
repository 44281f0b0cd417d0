package engine

import (
	"cmp"
	"context"
	"time"

	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
)

// follow lays on the base what the user's files lack of an earlier run's result.
func follow(ctx context.Context, repo *git.Repo, start journal.Start, earlier *runstate.State) (journal.Start, error) {
	id := earlier.Start.Run
	start.After, start.Source = id, cmp.Or(start.Source, earlier.Start.Source)
	switch {
	case earlier.Start.Project != start.Project:
		return start, fail.Usage("run %s is of another project, %s", id, earlier.Start.Project)
	case earlier.Status.Live():
		start.Queued = true
		return start, nil
	case start.Source.IsPull(): // the user's files have no part in it
		start.Branch, start.Head = earlier.Start.Branch, earlier.Start.Head
		start.Yours, start.Origin, start.Base = start.Base, earlier.Start.Files(), earlier.Start.Base
		if earlier.Result != nil {
			start.Base, start.Doubt = earlier.Result.Snapshot, earlier.Result.Doubt
		}
		return start, nil
	case earlier.Result == nil:
		return start, nil
	}
	earlier, err := earlier.WithCheckout(ctx, repo)
	if err != nil || earlier.IsApplied() {
		return start, err
	}
	held, err := earlier.Held.AsWritten(ctx)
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

// Dequeue waits until the run that this one follows has passed, and then fixes what this one starts from.
// tell returns the event that tells the members of that run. A run that is not queued goes on at once.
func (r *Run) Dequeue(ctx context.Context, tell func(*runstate.State) (journal.Event, error)) error {
	if !r.Queued {
		return nil
	}
	if err := r.Say(journal.Noted, "", "waiting for run %s to end", r.After); err != nil {
		return err
	}
	earlier, err := awaitPass(ctx, r.Path("..", r.After))
	if err != nil {
		return err
	}
	start, err := fromUsersFiles(ctx, r.Repo, r.Start)
	if err == nil {
		start, err = follow(ctx, r.Repo, start, earlier)
	}
	if err != nil {
		return err
	}
	told, err := tell(earlier)
	if err := cmp.Or(err, r.keepStart(ctx, start), r.AppendOnce(told)); err != nil {
		return err
	}
	if _, err := r.Append(journal.Event{Type: journal.Dequeued, Start: &start}); err != nil {
		return err
	}
	r.Start.Dequeue(start)
	return nil
}

// awaitPass returns the state of the run in dir once it has ended well. A review has, whatever it found.
func awaitPass(ctx context.Context, dir string) (*runstate.State, error) {
	const poll = 200 * time.Millisecond
	earlier, err := Read(dir)
	for ; err == nil && earlier.Status.Live(); err = Refresh(earlier) {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(poll):
		}
	}
	if err != nil {
		return nil, err
	}
	if earlier.Status == journal.Done || earlier.Status == journal.Failed && earlier.Start.Review != nil {
		return earlier.State, nil
	}
	id := earlier.Start.Run
	return nil, Halted(journal.Stopped, "run %s, which this one follows, ended %s: %s", id, earlier.Status, earlier.Reason).
		Hint("take that one to its end first: team status %s", id)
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
