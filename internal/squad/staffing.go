package squad

import (
	"slices"

	"agent-team/internal/plan"
	"agent-team/internal/roster"
)

// Seat is who would take a squad's next call of one kind.
type Seat struct {
	Seat     string `json:"seat"`
	Member   string `json:"member"`           // "" when nobody can
	Borrowed bool   `json:"borrowed"`         // the member comes from the roster's assignment
	Why      string `json:"reason,omitempty"` // who was passed over, or why nobody can
}

// Staffing fills a squad's four seats as a run would for a subtask of the default tier.
func Staffing(staff roster.Staff, sq Squad) []Seat {
	crew := CrewFor(staff.Roster, &sq, plan.Subtask{})
	var seats []Seat
	fill := func(seat string, own []string, pick func() (roster.Pick, error)) string {
		p, err := pick()
		if err != nil {
			seats = append(seats, Seat{Seat: seat, Why: err.Error()})
		} else {
			borrowed := !slices.Contains(slices.Concat(own, sq.Members), p.Member.Name)
			seats = append(seats, Seat{seat, p.Member.Name, borrowed, p.Fallback})
		}
		return p.Member.Name
	}
	staff.Workers, staff.Reviewers = crew.Workers, crew.Reviewers
	worker := fill("worker", sq.Worker, func() (roster.Pick, error) { return staff.Executor(roster.Default, nil) })
	judge := func() (roster.Pick, error) { return staff.Verifier([]string{worker}) }
	fill("reviewer", sq.Reviewer, judge)
	staff.Reviewers = slices.Concat(crew.Testers, crew.Reviewers)
	fill("tester", slices.Concat(sq.Tester, sq.Reviewer), judge)
	fill("manager", sq.Manager, func() (roster.Pick, error) {
		if m, ok := staff.Roster.Member(crew.Manager); ok && staff.Absence(m) == "" {
			return roster.Pick{Member: m}, nil
		}
		return staff.Orchestrator()
	})
	return seats
}
