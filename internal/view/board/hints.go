package board

import (
	"cmp"
	"slices"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
)

// hint is a way on that a run or a command gives, for the page.
type hint struct {
	Text    string     `json:"text"`   // without the command, where there is an action
	Action  fail.Verb  `json:"action"` // "" when it is only text
	Run     string     `json:"run"`
	Subtask string     `json:"subtask"`
	Asks    fail.Blank `json:"asks"` // the field of the action that the user must fill in, if any
	Branch  string     `json:"branch"`
	Task    string     `json:"task"`
	File    string     `json:"file"`
}

func forPage(hints []fail.Hint) []hint {
	shown := []hint{}
	for _, h := range hints {
		a := h.Action
		shown = append(shown, hint{
			Text: cmp.Or(a.Label, h.Text), Action: a.Verb, Run: a.Run, Subtask: a.Subtask,
			Asks: a.Asks, Branch: a.Branch, Task: a.Task, File: a.File,
		})
	}
	return shown
}

// hintsOf leaves out the ways to take a result that has been taken since the run ended.
func hintsOf(s *runstate.State) []hint {
	hints := fail.Join(s.Hints, s.Actions)
	taken := func(h fail.Hint) bool {
		verb := h.Action.Verb
		return verb.Takes() && (s.IsApplied() || s.IsBranched()) || verb == fail.Partial && s.AppliedPart() != ""
	}
	// All the hints of a run that is done are about its delivery, even those that are only text.
	if s.Status == journal.Done && slices.ContainsFunc(hints, taken) {
		return []hint{}
	}
	return forPage(slices.DeleteFunc(hints, taken))
}

// explain sorts what a command said, and how it ended, for the page.
func (o *Output) explain() {
	o.Warnings = []string{}
	var hints []fail.Hint
	var other []string
	for line := range strings.Lines(o.Stderr) {
		line = strings.TrimPrefix(strings.TrimSuffix(line, "\n"), "team: ")
		switch kind, text, _ := strings.Cut(line, ": "); kind {
		case "warning":
			o.Warnings = append(o.Warnings, text)
		case "hint":
			hints = append(hints, fail.Hint{Text: text})
		case "error":
			other = append(other, text)
		default:
			other = append(other, line)
		}
	}
	var report strings.Builder
	o.Exit = fail.Report(&report, "team", o.Err)
	if report.Len() > 0 {
		o.Stderr += report.String()
		other = append(other, sanitize.Text(o.Err.Error()))
	}
	o.Message, o.Hints = strings.Join(other, "\n"), forPage(append(hints, fail.HintsOf(o.Err)...))
}
