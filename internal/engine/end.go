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
		return fail.New(fail.Failed, "%w", err).Offer(fail.Resume.On(j.RunID()), "once that is mended, go on with")
	}
	return j.WriteReport()
}

func (j *Journal) outcome(err error) journal.Outcome {
	if err == nil {
		return journal.Outcome{Status: journal.Done}
	}
	o := journal.Outcome{Status: journal.Stopped, Reason: err.Error(), Exit: fail.NeedsPerson}
	hints := fail.HintsOf(err)
	if halt, ok := errors.AsType[*Halt](err); ok {
		o.Status, o.RetryAt, hints = halt.Status, halt.RetryAt, slices.Clone(halt.Hints)
		o.Suspicions, o.ToCopy = halt.Suspicions, halt.ToCopy
	} else if errors.Is(err, context.Canceled) {
		o.Reason, o.Exit = "interrupted", fail.Interrupted
	} else if full := store.FullFolder(j.Dir, Look(j, projectOf)); full != "" {
		// The disk is checked directly, because git's errors do not always say that it is full.
		hints = append(hints, fail.Plain("the disk of %s is full; free some space, as team clean does", full))
	}
	switch o.Status {
	case journal.Failed:
		o.Exit = fail.Failed
		if !slices.ContainsFunc(hints, leadsOn) { // a failed run cannot be resumed
			hints = append(hints, AgainHint(j.RunID()))
		}
	case journal.Stopped, journal.Unverified:
		hints = append(hints, ResumeHint(j.RunID()))
	}
	o.Hints, o.Actions = fail.Split(hints)
	return o
}

// leadsOn reports whether the hint has an action that does more than show the failure.
func leadsOn(h fail.Hint) bool {
	return h.Action.Verb != "" && h.Action.Verb != fail.Output && h.Action.Verb != fail.Diff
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
