package squad

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/plan"
)

// Proposals are the squads as a plan spells them, for a person to edit. A charter is long, and stays unless they give one.
func Proposals(squads []Squad) (all []plan.Proposal) {
	for _, sq := range squads {
		all = append(all, plan.Proposal{ID: sq.ID, Owns: sq.Owns, Acceptance: sq.Acceptance})
	}
	return all
}

// Redraw returns the squads just as a person's plan has them. One with the id of a known squad keeps that one's seats.
func Redraw(known []Squad, wanted []plan.Proposal) ([]Squad, error) {
	if len(wanted) > Max {
		return nil, fmt.Errorf("the plan has %d squads, and a run has at most %d", len(wanted), Max)
	}
	var r Routing
	for _, p := range wanted {
		sq := Squad{ID: strings.ToLower(p.ID)}
		if i := slices.Index(IDs(known), sq.ID); i >= 0 {
			sq = known[i]
		}
		sq.Owns, sq.Acceptance, sq.Charter = p.Owns, p.Acceptance, cmp.Or(p.Charter, sq.Charter)
		if err := r.check(sq); err != nil {
			return nil, err
		}
		r.Squads = append(r.Squads, sq)
	}
	return r.Squads, disjoint(r.Squads)
}

// describes reports whether the proposal asks for nothing but what one of the squads is.
func describes(p plan.Proposal, squads []Squad) bool {
	return slices.ContainsFunc(squads, func(sq Squad) bool {
		return strings.EqualFold(sq.ID, p.ID) && (len(p.Owns) == 0 || slices.Equal(sq.Owns, p.Owns)) &&
			(p.Acceptance == "" || p.Acceptance == sq.Acceptance)
	})
}
