package task

import (
	"fmt"

	"agent-team/internal/engine/call"
	"agent-team/internal/roster"
)

// givenTo gives a seat to the member with this name while that one can be called, whoever the seat lists.
func givenTo(name string, seat func(roster.Staff) (roster.Pick, error)) func(roster.Staff) (roster.Pick, error) {
	return func(staff roster.Staff) (roster.Pick, error) {
		if pick, ok := call.Again(staff, name, ""); ok {
			return pick, nil
		}
		return seat(staff)
	}
}

// prefer keeps a seat with the member that has been judging, for as long as the seat's own rules allow.
func prefer(name string, seat func(roster.Staff) (roster.Pick, error)) func(roster.Staff) (roster.Pick, error) {
	return func(staff roster.Staff) (roster.Pick, error) {
		only := staff
		only.Unavailable = func(m roster.Member) string {
			if m.Name != name {
				return "has not been judging"
			}
			return staff.Unavailable(m)
		}
		if pick, err := seat(only); err == nil {
			pick.Fallback = ""
			return pick, nil
		}
		return seat(staff)
	}
}

// orchestratorSeat is the seat for a decision on work by these authors. Whoever stands in must be independent of them.
func orchestratorSeat(authors []string) func(roster.Staff) (roster.Pick, error) {
	return func(staff roster.Staff) (roster.Pick, error) {
		all := staff
		all.Unavailable, all.Skip = nil, nil
		usual, err := all.Orchestrator()
		if err != nil {
			return usual, err
		}
		why := staff.Absence(usual.Member)
		if why == "" {
			return roster.Pick{Member: usual.Member}, nil
		}
		pick, err := staff.Verifier(authors)
		if err != nil {
			return pick, fmt.Errorf("the orchestrator is %s (%s), and no verifier can stand in: %w", usual.Member.Name, why, err)
		}
		pick.Fallback = pick.Member.Name + " stands in for the orchestrator, " + usual.Member.Name + " (" + why + ")"
		return pick, err
	}
}
