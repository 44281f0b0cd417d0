package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

// Drive runs body to its end while serving the inbox, then records how the run ended and writes its report.
// The error is only about that record: the run's own outcome is in its state. Afterwards the run is only read and closed.
func (r *Run) Drive(ctx context.Context, steerer Steerer, body func(context.Context) error) error {
	defer r.noticeEnd(ctx)
	ctx, cancel := context.WithCancelCause(ctx)
	var inbox sync.WaitGroup
	inbox.Go(func() { r.serveInbox(ctx, cancel) })
	err := r.passes(ctx, steerer, body)
	if err != nil && ctx.Err() != nil {
		if err = context.Cause(ctx); !errors.Is(err, errStopped) {
			err = context.Canceled
		}
	}
	r.Checkout.Wait()
	cancel(nil)
	inbox.Wait()
	return r.End(err, true)
}

// End records the outcome that err stands for, nil being done, and writes the report.
func (r *Run) End(err error, tell bool) error {
	outcome, text := r.outcome(err), ""
	if tell {
		text = strings.TrimSuffix(string(outcome.Status)+": "+outcome.Reason, ": ")
	}
	if _, err := r.Append(journal.Event{Type: journal.Ended, Outcome: &outcome, Text: text}); err != nil {
		return fail.New(fail.Failed, "%w", err).Hint("once that is mended, %s", ResumeHint(r.Run))
	}
	return r.WriteReport()
}

func (r *Run) outcome(err error) journal.Outcome {
	if err == nil {
		return journal.Outcome{Status: journal.Done}
	}
	o := journal.Outcome{Status: journal.Stopped, Reason: err.Error(), Hints: fail.Hints(err), Exit: fail.NeedsPerson}
	if halt, ok := errors.AsType[*Halt](err); ok {
		o.Status, o.RetryAt, o.Hints = halt.Status, halt.RetryAt, halt.Hints
		o.Suspicions = halt.Suspicions
	} else if errors.Is(err, context.Canceled) {
		o.Reason, o.Exit = "interrupted", fail.Interrupted
	}
	switch o.Status {
	case journal.Failed:
		o.Exit = fail.Failed
	case journal.Stopped, journal.Unverified:
		o.Hints = append(slices.Clip(o.Hints), ResumeHint(r.Run))
	}
	return o
}

// WriteReport saves the report of the run as it stands now.
func (r *Run) WriteReport() error {
	r.mu.Lock()
	text, err := r.World.Report(r.state)
	r.mu.Unlock()
	if err != nil {
		return err
	}
	return r.WriteFile("REPORT.md", text)
}

// Conclude records the answer that the run was asked for, and saves it as ANSWER.md. It is safe to repeat.
func (r *Run) Conclude(answer string) error {
	if Look(r, func(s *runstate.State) string { return s.Answer }) != answer {
		if _, err := r.Append(journal.Event{Type: journal.Concluded, Call: &journal.Call{Reply: answer}}); err != nil {
			return err
		}
	}
	return r.WriteFile("ANSWER.md", answer+"\n")
}
