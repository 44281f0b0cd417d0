package board

import (
	"cmp"
	"slices"

	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/runstate"
	"agent-team/internal/squad"
)

// proposalView is all that the user agrees to with a plan.
type proposalView struct {
	Draft     *plan.Plan   `json:"draft"`  // as its author wrote it, which is the one to edit
	Routed    *plan.Plan   `json:"routed"` // as the squads would carry it out
	Squads    []squadTerms `json:"squads"`
	Setup     []string     `json:"setup"`
	Gates     []string     `json:"gates"`
	Notes     []string     `json:"notes"`
	Contested string       `json:"contested"`
}

type squadTerms struct {
	ID         string   `json:"id"`
	Owns       []string `json:"owns"`
	Acceptance string   `json:"acceptance"`
}

// proposalOf returns nil unless a plan, or its planner's questions, wait for the user.
func proposalOf(s *runstate.State) *proposalView {
	waits := slices.ContainsFunc(s.Requests(), func(e journal.Event) bool {
		return e.Type == journal.Asked && e.Job == journal.Planning
	})
	if !waits {
		return nil
	}
	proposed := s.Last(journal.Planning, journal.Proposed)
	if proposed.Seq < s.Last(journal.Planning, journal.Planned).Seq { // it is of a plan that was sent back
		proposed = journal.Event{}
	}
	terms := cmp.Or(proposed.Proposal, &journal.Proposal{})
	return &proposalView{
		Draft: cmp.Or(proposed.Draft, s.Draft), Routed: cmp.Or(proposed.Plan, s.Draft), Squads: termsOf(proposed.Squads),
		Setup: terms.Setup, Gates: terms.Gates, Notes: terms.Notes, Contested: s.Contested(),
	}
}

func termsOf(squads []squad.Squad) []squadTerms {
	terms := []squadTerms{}
	for _, sq := range squads {
		terms = append(terms, squadTerms{sq.ID, sq.Owns, sq.Acceptance})
	}
	return terms
}
