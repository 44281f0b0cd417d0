package run

import (
	"cmp"
	"context"
	"strings"

	"agent-team/internal/journal"
	"agent-team/internal/plain"
)

// WasRed is the step that tries a gate on the files from before the run. It uses a clean
// checkout, since what a member left in its own could make the base look broken.
func (w *Workspace) WasRed(ctx context.Context, command string, changed []string) (bool, error) {
	only := []string{command}
	event, err := w.run.Scope(journal.Baseline).On(command).Gate(ctx, "gate", Gates{
		Commands: only, Tolerated: only, Space: w, Place: Place{Files: w.run.Base, For: changed}, Clean: true,
	})
	return err == nil && event.Gate.Colour == journal.RedBefore, err
}

// CommitMessage is the task's first line, over the summary or else the whole task.
func (r *Run) CommitMessage(summary string) string {
	subject, _, _ := strings.Cut(strings.TrimSpace(r.Task), "\n")
	message := plain.Line(subject, 72)
	if body := strings.TrimSpace(plain.Text(cmp.Or(summary, r.Task))); body != message {
		message += "\n\n" + body
	}
	return message
}

// InProject calls f while no run writes the user's files. What the engine has
// written there by the time that f returns is never laid at a member's door.
func (r *Run) InProject(ctx context.Context, f func() error) error {
	unlock, err := r.lockProject(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	r.watch.looking.Wait()
	err = f()
	if r.watch.last != nil {
		r.watch.last, _ = r.lookAtCheckout(ctx) // without one, the next look is the first
	}
	return err
}

// EarlierKey is the key of the event that tells of the run that this one follows.
const EarlierKey = "earlier-run"

// Earlier is what that event says, or "".
func (r *Run) Earlier() string {
	return Look(r, func(s *journal.State) string {
		event, _ := s.Finished(EarlierKey)
		return cmp.Or(event.Steer, &journal.Steer{}).Text
	})
}
