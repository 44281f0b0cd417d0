package runstate

import (
	"slices"

	"agent-team/internal/journal"
)

// TicketFor returns the ticket for this defect, or a zero one.
func (s *State) TicketFor(command, squad string) journal.Ticket {
	if i := slices.IndexFunc(s.Tickets, func(t journal.Ticket) bool { return t.Command == command && t.Squad == squad }); i >= 0 {
		return s.Tickets[i]
	}
	return journal.Ticket{}
}

// addTicket reopens the ticket's subtask and nobody else's: what was built on it stays on the work that it began from.
func (s *State) addTicket(t journal.Ticket) {
	t.Unaided = s.TicketFor(t.Command, t.Squad).Unaided + 1
	s.Tickets = merged(s.Tickets, []journal.Ticket{t}, func(t journal.Ticket) string { return t.ID })
	job := s.jobs[journal.JobID(t.Subtask)]
	if job == nil {
		return
	}
	s.newRound(journal.JobID(t.Subtask), journal.Integration, journal.SquadJob(t.Squad))
	job.Retry.Member, job.Ticket, job.Pinned, job.sentBack = t.Member, &t, true, true
	for _, id := range s.adopted.Dependents(t.Subtask) {
		if dependent := s.jobs[journal.JobID(id)]; dependent != nil && dependent.Head.Commit != "" && dependent.Opened == dependent.Round {
			dependent.Pinned = true
		}
	}
}
