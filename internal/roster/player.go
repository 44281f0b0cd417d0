package roster

import (
	"cmp"
	"fmt"
	"slices"

	"agent-team/internal/fail"
)

// Player picks who takes a stage. A stage that judges goes to a member independent of
// authors. With reviewed, any other goes to one who leaves such a member for later.
func (s Staff) Player(k Link, authors []string, reviewed bool) (Pick, error) {
	r, candidates := s.Roster, s.cast(k)
	s.working = k.Works
	if k.Judges() {
		candidates = slices.Concat(candidates, r.judges(VerifierSeat), spares(r.outsidersFirst(authors)))
		return s.firstJudge(k.Role, candidates, authors)
	}
	unable := cannotConsult
	if k.Works {
		unable = cannotWork
	}
	return s.first(k.Role, candidates, func(m Member) string {
		if why := unable(m); why != "" || !reviewed {
			return why
		}
		if _, err := s.Verifier(slices.Concat(authors, []string{m.Name})); err != nil {
			return cmp.Or(s.Absence(m), "would leave no independent reviewer")
		}
		return ""
	})
}

// Summarizer picks a cheap member to condense text. It is never the host session, whose attention is the user's.
func (s Staff) Summarizer() (Pick, error) {
	s.working = false
	return s.first("summarizer", append(s.fromTiers(Trivial.search()), spares(s.Roster.Members)...), s.cannotJudge(nil))
}

// Surveyor picks a member to read a project's build files. Like the summarizer, it is never the host session.
func (s Staff) Surveyor() (Pick, error) {
	s.working = false
	return s.first("surveyor", append(s.fromTiers(Default.search()), spares(s.Roster.Members)...), s.cannotJudge(nil))
}

// cast lists who may play the stage, in order. A member named outright has no fallback.
func (s Staff) cast(k Link) []candidate {
	r := s.Roster
	if _, isMember := r.Member(k.Seat); k.Member != "" || isMember && len(r.Assignment[k.Seat]) == 0 {
		return []candidate{{name: cmp.Or(k.Member, k.Seat)}}
	}
	for _, tier := range Tiers() {
		if k.Seat == tier.Seat() || k.Seat == ExecutorSeat && tier == Default {
			return s.fromTiers(tier.search())
		}
	}
	seat := r.judges(k.Seat)
	switch {
	case k.Judges():
		return seat
	case k.Seat == OrchestratorSeat || k.Seat == PlannerSeat || k.Seat == ReconcilerSeat:
		seat = slices.Concat(seat, named(r.Assignment[OrchestratorSeat]), named(r.Assignment[PlannerSeat]))
	}
	return append(seat, spares(r.byTier())...)
}

// checkPlayer refuses a role whose seat or member the roster does not have.
func (r *Roster) checkPlayer(k Link) error {
	what, name, valid := "member", k.Member, names(r.Members)
	if name == "" {
		what, name, valid = "seat or member", k.Seat, slices.Concat(protocolSeats, r.Assignment.Extra(), valid)
	}
	if slices.Contains(valid, name) {
		return nil
	}
	return fmt.Errorf("the role %s is played by %.64q, which is no %s; %s",
		k.Role, name, what, fail.Choices(name, valid))
}
