package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"time"

	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
)

// follow returns the start of a run that follows an earlier one. If the user's files lack any of the earlier
// result, that part is added to the new run's base. If the earlier run is still going, the new one is queued.
func follow(ctx context.Context, repo *git.Repo, start journal.Start, earlier *runstate.State) (journal.Start, error) {
	id := earlier.Start.Run
	start.After, start.Source = id, cmp.Or(start.Source, earlier.Start.Source)
	switch {
	case earlier.Start.Project != start.Project:
		return start, fail.Usage("run %s is of another project, %s", id, earlier.Start.Project)
	case earlier.Status.Live():
		start.Queued = true
		return start, nil
	// Work on a pull request continues from the earlier run's files, and does not include the user's.
	case start.Source.IsPull():
		start.Yours = start.Base
		return whereItEnded(start, earlier), nil
	case earlier.Result == nil:
		return start, nil
	}
	earlier, err := WithCheckout(ctx, repo, earlier)
	if err != nil || earlier.IsApplied() {
		return start, err
	}
	held, err := earlier.Held.AsWritten(ctx)
	if err != nil {
		return start, err
	}
	return layOnBase(ctx, repo, start, held, earlier)
}

// whereItEnded returns the files that a follow-up begins from: the earlier run's result or, if it has none, that run's
// base.
func whereItEnded(start journal.Start, earlier *runstate.State) journal.Start {
	start.Branch, start.Head = earlier.Start.Branch, earlier.Start.Head
	start.Origin, start.Base = earlier.Start.Files(), earlier.Start.Base
	if earlier.Result != nil {
		start.Base, start.Doubt = earlier.Result.Snapshot, earlier.Result.Doubt
	}
	return start
}

// layOnBase applies the earlier run's result to the new run's base. held is the part of that result which the base
// already contains, so only the difference between the two is applied.
func layOnBase(
	ctx context.Context, repo *git.Repo, start journal.Start, held git.Snapshot, earlier *runstate.State,
) (journal.Start, error) {
	id := earlier.Start.Run
	both, err := repo.Replay(ctx, start.Base.Commit, held.Commit, earlier.Result.Commit)
	if len(both.Conflicts) > 0 {
		err = fail.Usage("the result of run %s conflicts with your files in %s", id, render.Few(both.Conflicts)).
			Hint("set those edits aside first")
	}
	start.Origin, start.Base, start.Doubt = start.Base, both.Snapshot, earlier.Result.Doubt
	return start, err
}

// Dequeue waits until the run that this one follows has succeeded, and then records the files that this one starts
// from. tell returns the event that describes the earlier run to this run's members. If the run is not queued,
// Dequeue returns at once.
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
	start, err := r.startAfter(ctx, earlier)
	if err != nil {
		return err
	}
	told := journal.Event{
		Type: journal.Warned, Key: EarlierKey,
		Text: "run " + r.After + ", which this one follows, was forgotten, so this one starts from your files alone",
	}
	if earlier != nil {
		told, err = tell(earlier)
	}
	if err := cmp.Or(err, r.keepStart(ctx, start), r.AppendOnce(told)); err != nil {
		return err
	}
	if _, err := r.Append(journal.Event{Type: journal.Dequeued, Start: &start}); err != nil {
		return err
	}
	r.Start.Dequeue(start)
	return nil
}

// startAfter returns what a queued run starts from. earlier is nil if that run was forgotten.
// The run stays on the branch where it was asked for, even if the user has left it since.
func (r *Run) startAfter(ctx context.Context, earlier *runstate.State) (journal.Start, error) {
	head, err := r.Repo.Head(ctx)
	if err != nil {
		return r.Start, err
	}
	start := r.Start
	if r.Destination().IsAt(head) || start.Source.IsPull() && earlier != nil {
		start, err = fromUsersFiles(ctx, r.Repo, start)
		if err != nil || earlier == nil {
			return start, err
		}
		return follow(ctx, r.Repo, start, earlier)
	}
	switch {
	case earlier == nil || earlier.Result == nil:
		return start, nil
	case earlier.Start.Destination().Branch == start.Branch && start.Branch != "":
		return whereItEnded(start, earlier), nil
	}
	return layOnBase(ctx, r.Repo, start, earlier.Start.Files(), earlier)
}

// awaitPass waits for the run in dir to end, and returns its state if it succeeded. A review counts as a success
// even if it found defects. The state is nil if the run was forgotten.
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
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	// A run can be done, but not applied because its work fails together with the user's edits. A follow-up would
	// start from that same mixture, so it is stopped.
	isRed := earlier.Reason != "" && earlier.Job(journal.Integration).LastGate().Colour == journal.Red
	if earlier.Status == journal.Done && !isRed || earlier.Status == journal.Failed && earlier.Start.Review != nil {
		return earlier.State, nil
	}
	id := earlier.Start.Run
	return nil, Halted(journal.Stopped, "run %s, which this one follows, ended %s: %s", id, earlier.Status, earlier.Reason).
		Offer(fail.Status.On(id), "take that one to its end first")
}

// EarlierKey is the key of the event that describes the earlier run which this one follows.
const EarlierKey = "earlier-run"

// Earlier returns the description of the earlier run that this one follows, or "" if there is none.
func (j *Journal) Earlier() string {
	return Look(j, func(s *runstate.State) string {
		event, _ := s.Finished(EarlierKey)
		return cmp.Or(event.Steer, &journal.Steer{}).Text
	})
}
