package roster

import "slices"

// Holder is who would take a seat's next call.
type Holder struct {
	Seat   string `json:"seat"`
	Judges string `json:"judges,omitempty"` // for an auditor or verifier: whose work
	Member string `json:"member"`           // "" when nobody can
	Why    string `json:"why,omitempty"`    // who was passed over, or why nobody can
}

// Lineup says who holds each seat now, in the order of the protocol. The
// verifier depends on the author, so it is listed once for each executor.
func (s Staff) Lineup() []Holder {
	lead := holder(s.Orchestrator()).at(OrchestratorSeat, "")
	lineup := []Holder{lead, holder(s.Auditor(lead.Member)).at(AuditorSeat, lead.Member)}
	var executors []string
	for _, tier := range Hard.search() {
		executor := holder(s.Executor(tier, nil)).at(tier.Seat(), "")
		lineup = append(lineup, executor)
		if executor.Member != "" && !slices.Contains(executors, executor.Member) {
			executors = append(executors, executor.Member)
		}
	}
	for _, author := range executors {
		lineup = append(lineup, holder(s.Verifier([]string{author})).at(VerifierSeat, author))
	}
	lineup = append(lineup, holder(s.Reconciler(nil)).at(ReconcilerSeat, ""))
	for _, seat := range s.Roster.Assignment.Extra() {
		lineup = append(lineup, holder(s.Seat(seat)).at(seat, ""))
	}
	return lineup
}

// QuickLineup is Lineup for a run with no plan: one executor, and its verifier.
func (s Staff) QuickLineup() []Holder {
	executor := holder(s.Executor(Default, nil)).at(Default.Seat(), "")
	if executor.Member == "" {
		return []Holder{executor}
	}
	return []Holder{executor, holder(s.Verifier([]string{executor.Member})).at(VerifierSeat, executor.Member)}
}

func holder(pick Pick, err error) Holder {
	if err != nil {
		return Holder{Why: err.Error()}
	}
	return Holder{Member: pick.Member.Name, Why: pick.passed}
}

func (h Holder) at(seat, judges string) Holder {
	h.Seat, h.Judges = seat, judges
	return h
}
