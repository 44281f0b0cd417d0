package fail

import (
	"cmp"
	"fmt"
	"strings"
)

// Action is what following a hint does. Journals store it, so add fields and verbs, and never change one.
type Action struct {
	Verb    Verb   `json:"verb,omitempty"`
	Label   string `json:"label,omitempty"` // the hint's words without its command
	Run     string `json:"run,omitempty"`
	Subtask string `json:"subtask,omitempty"`
	Asks    Blank  `json:"asks,omitempty"`
	Branch  string `json:"branch,omitempty"`
	Task    string `json:"task,omitempty"` // of a follow-up
	File    string `json:"file,omitempty"` // in the run's folder

	optional string // further flags that the command is shown with
}

// Verb is a kind of action.
type Verb string

// The verbs that stand for a command. Each that changes something is also an action of the board.
const (
	Resume    Verb = "resume"
	Retry     Verb = "retry"
	Mine      Verb = "mine"
	Accept    Verb = "accept"
	Replan    Verb = "replan"
	Follow    Verb = "follow"
	Apply     Verb = "apply"
	Partial   Verb = "partial"
	Reconcile Verb = "reconcile"
	Branch    Verb = "branch"
	Undo      Verb = "undo"
	Pull      Verb = "pr"
	Draft     Verb = "draft"
	Diff      Verb = "diff"
	Status    Verb = "status"
)

// The verbs whose hints name no whole command.
const (
	Output Verb = "output" // read File
	Fix    Verb = "fix"    // repeat the review's command with --fix
)

// Takes reports whether the verb brings the run's work into the user's files or onto a branch.
func (v Verb) Takes() bool { return v == Apply || v == Partial || v == Reconcile || v == Branch }

// Blank is an argument that the user must fill in.
type Blank string

// The blanks.
const (
	ForBudget Blank = "budget"
	ForCalls  Blank = "max_calls"
	ForTime   Blank = "max_time"
	ForBranch Blank = "branch"
	ForText   Blank = "text"
)

// On returns the verb's action on a run.
func (v Verb) On(run string) Action { return Action{Verb: v, Run: run} }

// Of returns the action on one subtask, or on another job that a command can name.
func (a Action) Of(subtask fmt.Stringer) Action {
	a.Subtask = subtask.String()
	return a
}

// Asking returns the action with an argument that is left to the user.
func (a Action) Asking(blank Blank) Action {
	a.Asks = blank
	return a
}

// Optionally returns the action with flags that its command is shown with, such as "[-m MESSAGE]".
func (a Action) Optionally(flags string) Action {
	a.optional = flags
	return a
}

// Hint returns the hint "WORDS: COMMAND".
func (a Action) Hint(format string, args ...any) Hint {
	a.Label = fmt.Sprintf(format, args...)
	return Hint{Text: a.Label + ": " + a.Command(), Action: a}
}

// commands spell the verbs for a terminal. %s is the run, with the subtask if there is one.
var commands = map[Verb]string{
	Resume: "resume %s", Retry: "retry %s", Mine: "retry %s --mine", Accept: "accept %s", Replan: "replan %s",
	Follow: "run --after %s", Apply: "apply %s", Partial: "apply --partial %s", Reconcile: "apply --reconcile %s",
	Branch: "apply %s", Undo: "undo %s", Pull: "pr %s", Draft: "pr %s --draft", Diff: "diff %s", Status: "status %s",
}

// Command spells the action for a terminal.
func (a Action) Command() string {
	target := strings.TrimSpace(a.Run + " " + a.Subtask)
	words := []string{"team", fmt.Sprintf(commands[a.Verb], target)}
	for _, more := range []string{a.argument(), a.optional} {
		if more != "" {
			words = append(words, more)
		}
	}
	return strings.Join(words, " ")
}

func (a Action) argument() string {
	switch {
	case a.Branch != "" || a.Asks == ForBranch:
		return "--branch " + cmp.Or(a.Branch, "NAME")
	case a.Task != "":
		return `"` + a.Task + `"`
	case a.Asks == ForText:
		return map[Verb]string{Retry: "--note TEXT", Accept: "--reason TEXT", Replan: "TEXT", Follow: "TASK"}[a.Verb]
	}
	return map[Blank]string{ForBudget: "--budget USD", ForCalls: "--max-calls N", ForTime: "--max-time DURATION"}[a.Asks]
}
