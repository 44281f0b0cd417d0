package runstate

import (
	"slices"

	"agent-team/internal/journal"
)

// Standing is how a job had come out before a ticket reopened it. It holds again if the fix changes nothing.
type Standing struct {
	journal.Outcome
	Tree string
}

// TicketFor returns the ticket that is on record for t's defect, or a zero one.
func (s *State) TicketFor(t journal.Ticket) journal.Ticket {
	if i := slices.IndexFunc(s.Tickets, t.SameDefect); i >= 0 {
		return s.Tickets[i]
	}
	return journal.Ticket{}
}

// TicketWith returns the ticket with this id, which must be on record.
func (s *State) TicketWith(id string) journal.Ticket {
	return s.Tickets[slices.IndexFunc(s.Tickets, func(t journal.Ticket) bool { return t.ID == id })]
}

// OpenTicketOf returns the latest ticket that the job raised, or a zero one when there is none or that is fixed.
func (s *State) OpenTicketOf(job journal.JobID) journal.Ticket {
	if last := s.Last(job, journal.Ticketed).Ticket; last != nil && !s.IsFixed(s.TicketWith(last.ID)) {
		return s.TicketWith(last.ID)
	}
	return journal.Ticket{}
}

// addTicket reopens the ticket's subtask, and a subtask that raised it. Whatever else was built
// on the first stays on the work that it began from.
func (s *State) addTicket(t journal.Ticket, from journal.JobID) {
	t.From = from
	t.Unaided = s.TicketFor(t).Unaided
	id := journal.JobID(t.Subtask)
	job := s.jobs[id]
	// A fix that is under way for another ticket is not cut off. It may well mend this one too.
	joins := job != nil && t.FromSubtask() && !job.Status.Passed() && !job.Usable
	if !joins {
		t.Unaided++
	}
	s.Tickets = merged(s.Tickets, []journal.Ticket{t}, func(t journal.Ticket) string { return t.ID })
	if job == nil {
		return
	}
	if !joins {
		stood := &Standing{job.Outcome, job.Head.Tree}
		s.newRound(id, journal.Integration, journal.SquadJob(t.Squad))
		job.Retry.Member, job.Ticket, job.Pinned, job.sentBack = t.Member, &t, true, true
		if stood.Status.Passed() || stood.Usable {
			job.Stood = stood
		}
	}
	for _, id := range s.adopted.Dependents(t.Subtask) {
		dependent := s.jobs[journal.JobID(id)]
		if dependent != nil && dependent.Head.Commit != "" && dependent.Opened == dependent.Round {
			dependent.Pinned = true
		}
	}
	if raiser := s.jobs[from]; t.FromSubtask() {
		own := raiser.Ticket
		s.newRound(from)
		raiser.Ticket, raiser.Waited = own, true
		if !slices.Contains(raiser.Blamed, t.Subtask) {
			raiser.Blamed = append(slices.Clip(raiser.Blamed), t.Subtask)
		}
	}
}

// IsFixed reports whether what the ticket was raised for has passed since.
func (s *State) IsFixed(t journal.Ticket) bool {
	job := s.Job(t.From)
	if t.FromSubtask() {
		return job.Status.Passed()
	}
	for _, e := range slices.Backward(s.Events) {
		if e.Type != journal.Gated || e.Job != t.From && e.Job != journal.Integration {
			continue
		}
		if i := slices.IndexFunc(e.Gate.Checks, func(c journal.Check) bool { return c.Command == t.Command }); i >= 0 {
			return e.Gate.Checks[i].Colour == journal.Green
		}
		if t.Command == journal.SecretScan { // a gate names it only while it finds something
			return true
		}
	}
	return false
}
