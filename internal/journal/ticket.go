package journal

import (
	"slices"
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

// TicketFor returns the ticket for this defect, or a zero one.
func (s *State) TicketFor(command, squad string) Ticket {
	if i := slices.IndexFunc(s.Tickets, func(t Ticket) bool { return t.Command == command && t.Squad == squad }); i >= 0 {
		return s.Tickets[i]
	}
	return Ticket{}
}

// addTicket reopens the ticket's subtask and nobody else's: what was built on it stays on the work that it began from.
func (s *State) addTicket(t Ticket) {
	t.Unaided = s.TicketFor(t.Command, t.Squad).Unaided + 1
	s.Tickets = merged(s.Tickets, []Ticket{t}, func(t Ticket) string { return t.ID })
	job := s.jobs[JobID(t.Subtask)]
	if job == nil {
		return
	}
	s.newRound(JobID(t.Subtask), Integration, SquadJob(t.Squad))
	job.Retry.Member, job.Ticket, job.Pinned = t.Member, &t, true
	for _, id := range s.adopted.Dependents(t.Subtask) {
		if dependent := s.jobs[JobID(id)]; dependent != nil && dependent.Head.Commit != "" && dependent.Opened == dependent.Round {
			dependent.Pinned = true
		}
	}
}
