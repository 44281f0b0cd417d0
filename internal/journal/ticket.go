package journal

import (
	"cmp"
	"strings"

	"agent-team/internal/plan"
)

// Ticket is a red acceptance or integration gate, sent to whoever can mend it.
type Ticket struct {
	ID      string        `json:"id"`
	Command string        `json:"command"`
	Output  string        `json:"output"` // its end
	Files   []string      `json:"files,omitempty"`
	Clauses []plan.Clause `json:"clauses,omitempty"`
	Squad   string        `json:"squad,omitempty"`   // "" when it went to the reconciler
	Subtask string        `json:"subtask,omitempty"` // that it reopened
	Dir     string        `json:"dir"`               // where the gate ran
	Attempt int           `json:"attempt"`
	Member  string        `json:"member,omitempty"` // whom the manager chose
	Advice  string        `json:"advice,omitempty"`

	Why  string `json:"why,omitempty"`  // it goes where it does
	Diff string `json:"diff,omitempty"` // a worker's attempt at the fix, which the fence took out

	From    JobID `json:"-"` // the job that raised it
	Unaided int   `json:"-"` // attempts since a person last stepped in
}

// SameDefect reports whether the two have one cause, and go to the same side.
// All that one subtask raises counts as one cause, whether a gate, the fence or a judge showed it.
func (t Ticket) SameDefect(other Ticket) bool {
	if cmp.Or(t.Squad, t.Subtask) != cmp.Or(other.Squad, other.Subtask) {
		return false
	}
	if t.FromSubtask() || other.FromSubtask() {
		return t.From == other.From
	}
	return t.Command == other.Command
}

// FromSubtask reports whether a subtask raised it, and not the merge or a squad's acceptance.
func (t Ticket) FromSubtask() bool { return t.From != Integration && t.From.Squad() == "" }

const squadPrefix = "_squad-"

// SquadJob is the job that proves a squad's half alone. It has a worktree of its own, as a subtask does.
func SquadJob(squad string) JobID { return JobID(squadPrefix + squad) }

// Squad is the squad whose half the job proves, or "".
func (j JobID) Squad() string {
	if squad, ok := strings.CutPrefix(string(j), squadPrefix); ok {
		return squad
	}
	return ""
}
