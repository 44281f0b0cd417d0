package task

import (
	"fmt"

	"agent-team/internal/engine/call"
	"agent-team/internal/roster"
)

// givenTo returns a seat that goes to the named member whenever that member can be called, even if the roster does
// not list it there. Otherwise seat picks as usual.
func givenTo(name string, seat func(roster.Staff) (roster.Pick, error)) func(roster.Staff) (roster.Pick, error) {
	return func(staff roster.Staff) (roster.Pick, error) {
		if pick, ok := call.Again(staff, name, ""); ok {
			return pick, nil
		}
		return seat(staff)
	}
}

// prefer returns a seat that goes to the named member if seat's own rules allow that, so that the same judge sees
// each version of the work. Otherwise seat picks as usual.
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

// orchestratorSeat returns the seat that decides on work by these authors. It goes to the orchestrator or, if that
// member cannot be called, to a verifier who is independent of the authors.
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
