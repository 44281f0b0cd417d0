package engine

import (
	"fmt"
	"slices"
	"time"

	"agent-team/internal/fail"
	"agent-team/internal/journal"
)

// Halt is the error that ends a job or a run before it is done, for an expected reason such as a red gate or a
// limit.
type Halt struct {
	Status  journal.Status
	Reason  string
	RetryAt time.Time
	Hints   []fail.Hint

	// Suspicions become those of the run's journal.Outcome, which explains them.
	Suspicions []string
	// ToCopy becomes that of the run's journal.Outcome, which explains it.
	ToCopy []string
}

func (h *Halt) Error() string { return h.Reason }

// Halted returns a Halt with a formatted reason.
func Halted(status journal.Status, format string, args ...any) *Halt {
	return &Halt{Status: status, Reason: fmt.Sprintf(format, args...)}
}

// Hint adds a suggestion of what the user can do next, as text alone.
func (h *Halt) Hint(format string, args ...any) *Halt { return h.With(fail.Plain(format, args...)) }

// Offer adds a suggestion that the board can carry out too. The action's command follows the words.
func (h *Halt) Offer(a fail.Action, format string, args ...any) *Halt {
	return h.With(a.Hint(format, args...))
}

// With adds the hints that the halt does not have yet.
func (h *Halt) With(hints ...fail.Hint) *Halt {
	for _, hint := range hints {
		if !slices.Contains(h.Hints, hint) {
			h.Hints = append(h.Hints, hint)
		}
	}
	return h
}

// ResumeHint says how to go on with the run.
func ResumeHint(run string) fail.Hint { return fail.Resume.On(run).Hint("go on with") }

// FollowHint offers a follow-up of the run with this task.
func FollowHint(run, task, words string) fail.Hint {
	return fail.Action{Verb: fail.Follow, Run: run, Task: task}.Hint("%s", words)
}

// AgainHint is the way on from a failure whose work no command can mend.
func AgainHint(run string) fail.Hint {
	again := fail.Follow.On(run).Asking(fail.ForText)
	return again.Hint("to start again from your files, with members who are told of this failure")
}

// OutputHint says where a command's output is. what is such as "its output", and log is a file of the run.
func (j *Journal) OutputHint(what, log string) fail.Hint {
	action := fail.Action{Verb: fail.Output, Label: what, Run: j.RunID(), File: log}
	return fail.Hint{Text: what + " is in " + j.Path(log), Action: action}
}
