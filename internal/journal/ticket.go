package journal

import (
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

	Unaided int `json:"-"` // attempts since a person last stepped in
}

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
