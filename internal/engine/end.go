package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/store"
)

// End records how the run ended, and writes the report. A nil err means that it is done. With tell, the event has a
// line for the user.
func (j *Journal) End(err error, tell bool) error {
	outcome, text := j.outcome(err), ""
	if tell {
		text = strings.TrimSuffix(string(outcome.Status)+": "+outcome.Reason, ": ")
	}
	if _, err := j.Append(journal.Event{Type: journal.Ended, Outcome: &outcome, Text: text}); err != nil {
		return fail.New(fail.Failed, "%w", err).Hint("once that is mended, %s", ResumeHint(j.RunID()))
	}
	return j.WriteReport()
}

func (j *Journal) outcome(err error) journal.Outcome {
	if err == nil {
		return journal.Outcome{Status: journal.Done}
	}
	o := journal.Outcome{Status: journal.Stopped, Reason: err.Error(), Hints: fail.Hints(err), Exit: fail.NeedsPerson}
	if halt, ok := errors.AsType[*Halt](err); ok {
		o.Status, o.RetryAt, o.Hints = halt.Status, halt.RetryAt, halt.Hints
		o.Suspicions, o.ToCopy = halt.Suspicions, halt.ToCopy
	} else if errors.Is(err, context.Canceled) {
		o.Reason, o.Exit = "interrupted", fail.Interrupted
	} else if full := store.FullFolder(j.Dir, Look(j, projectOf)); full != "" {
		// The disk is checked directly, because git's errors do not always say that it is full.
		o.Hints = append(slices.Clip(o.Hints), "the disk of "+full+" is full; free some space, as team clean does")
	}
	switch o.Status {
	case journal.Failed:
		o.Exit = fail.Failed
	case journal.Stopped, journal.Unverified:
		o.Hints = append(slices.Clip(o.Hints), ResumeHint(j.RunID()))
	}
	return o
}

func projectOf(s *runstate.State) string { return s.Start.Project }

// WriteReport saves the report of the run as it stands now.
func (j *Journal) WriteReport() error {
	j.mu.Lock()
	text, err := j.report(j.state)
	j.mu.Unlock()
	if err != nil {
		return err
	}
	return j.WriteFile("REPORT.md", text)
}

// Conclude records the answer that the run was asked for, and saves it as ANSWER.md. It is safe to repeat.
func (j *Journal) Conclude(answer string) error {
	if Look(j, func(s *runstate.State) string { return s.Answer }) != answer {
		if _, err := j.Append(journal.Event{Type: journal.Concluded, Call: &journal.Call{Reply: answer}}); err != nil {
			return err
		}
	}
	return j.WriteFile("ANSWER.md", answer+"\n")
}
