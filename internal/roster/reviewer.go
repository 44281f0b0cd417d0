package roster

import (
	"cmp"
	"slices"
)

// Reviewer picks who reviews a change beside others, and is as independent of them as a verifier is of an author.
// A provider that none of them has comes first; then the verifier seat, then the highest tier.
func (s Staff) Reviewer(others []string) (Pick, error) {
	r := s.Roster
	var outsiders, rest []candidate
	for _, c := range slices.Concat(r.judges(VerifierSeat), spares(r.byTier())) {
		m, _ := r.Member(c.name)
		c.spare = c.spare || slices.Contains(others, c.name)
		if r.sharesProvider(m, others) {
			rest = append(rest, c)
		} else {
			outsiders = append(outsiders, c)
		}
	}
	s.working = false
	return s.first("reviewer", append(outsiders, rest...), func(m Member) string {
		if slices.Contains(others, m.Name) {
			return "is a reviewer already"
		}
		return cmp.Or(s.cannotJudge(nil)(m), r.conflict(m, others))
	})
}
