package roster

import (
	"cmp"
	"fmt"
	"slices"

	"agent-team/internal/fail"
)

// Staff answers "who takes this call now?". The same roster and the same
// answers from Unavailable always give the same pick. When nobody fits, the
// error says who was considered and why each would not do.
type Staff struct {
	Roster *Roster
	Hosted bool // there is a host session

	// Unavailable says in a few words why a member cannot be called, such as
	// "not installed", or "" when it can. One pick may ask about a member
	// several times, and never asks about a disabled one. Nil means that all can.
	Unavailable func(Member) string

	// Skip names members to pass over, and why, whether or not they can be called.
	Skip map[string]string

	// Workers and Reviewers name members whom Executor and Verifier try before their usual candidates.
	Workers, Reviewers []string

	// Judges names members who must be able to judge whomever Executor picks.
	Judges []string

	// Reported has, by member, the models that its CLI has said answered for it.
	Reported map[string][]string

	working bool // the pick is for a worker
}

// AsWorkers is the staff for work, which a host's subagent does without the member's CLI.
func (s Staff) AsWorkers() Staff {
	s.working = true
	return s
}

// Orchestrator picks who plans, decides and reviews: the seat, else the
// planner seat, else any member from the hard tier down.
func (s Staff) Orchestrator() (Pick, error) {
	s.working = false
	r := s.Roster
	seat := named(r.Assignment[OrchestratorSeat])
	if len(seat) == 0 {
		seat = spares(slices.DeleteFunc(slices.Clone(r.Members), func(m Member) bool { return !m.isSession() }))
	}
	candidates := slices.Concat(seat, named(r.Assignment[PlannerSeat]), spares(r.byTier()))
	return s.first(OrchestratorSeat, candidates, cannotConsult)
}

// Auditor picks who audits the plan that planner wrote.
func (s Staff) Auditor(planner string) (Pick, error) {
	return s.judge("plan auditor", AuditorSeat, []string{planner})
}

// Verifier picks who judges a diff that authors wrote.
func (s Staff) Verifier(authors []string) (Pick, error) {
	return s.judge(VerifierSeat, VerifierSeat, authors, s.Reviewers...)
}

func (s Staff) judge(job, seat string, authors []string, preferred ...string) (Pick, error) {
	candidates := slices.Concat(named(preferred), s.Roster.judges(seat), spares(s.Roster.outsidersFirst(authors)))
	s.working = false
	return s.firstJudge(job, candidates, authors)
}

// firstJudge picks the first candidate who is independent of authors.
func (s Staff) firstJudge(job string, candidates []candidate, authors []string) (Pick, error) {
	pick, err := s.first(job, candidates, s.cannotJudge(authors))
	pick.Authors = authors
	return pick, err
}

// Executor picks who works on a subtask beside its earlier authors: from Workers,
// else the tier, else above it, else below. The pick always leaves an independent verifier.
func (s Staff) Executor(tier Tier, authors []string) (Pick, error) {
	preferred := named(s.Workers)
	for i := range preferred {
		preferred[i].tier = tier
	}
	return s.AsWorkers().first(ExecutorSeat, append(preferred, s.fromTiers(tier.search())...), s.cannotJoin(authors))
}

// Worker picks the named member to add work to that of authors, if it can and leaves a verifier.
func (s Staff) Worker(name string, authors []string) (Pick, error) {
	if _, ok := s.Roster.Member(name); !ok {
		return Pick{}, fmt.Errorf("no member is called %q: %s", name, fail.Choices(name, names(s.Roster.Members)))
	}
	return s.AsWorkers().first(ExecutorSeat, []candidate{{name: name}}, s.cannotJoin(authors))
}

// Escalation picks a fresh executor from the nearest tier above from that has one.
func (s Staff) Escalation(from Tier, authors []string) (Pick, error) {
	isAuthor := func(c candidate) bool { return slices.Contains(authors, c.name) }
	fresh := slices.DeleteFunc(s.fromTiers(from.above()), isAuthor)
	if len(fresh) == 0 {
		return Pick{}, fmt.Errorf("no tier above %s has a member who has not tried yet", from)
	}
	return s.AsWorkers().first("next executor", fresh, s.cannotJoin(authors))
}

// Takeover picks the orchestrator as a worker, if it can work and leaves a verifier.
func (s Staff) Takeover(authors []string) (Pick, error) {
	lead, err := s.Orchestrator()
	if err != nil {
		return Pick{}, err
	}
	return s.first("one to take over", []candidate{{name: lead.Member.Name}}, s.cannotJoin(authors))
}

// Reconciler picks who mends a conflict or a red integration gate: the seat,
// else the orchestrator, else the executors from the hard tier down.
func (s Staff) Reconciler(authors []string) (Pick, error) {
	candidates := named(s.Roster.Assignment[ReconcilerSeat])
	if lead, err := s.Orchestrator(); err == nil {
		candidates = append(candidates, candidate{name: lead.Member.Name})
	}
	return s.AsWorkers().first(ReconcilerSeat, append(candidates, s.fromTiers(Hard.search())...), s.cannotJoin(authors))
}

// Seat picks for a call outside the protocol, which nobody need verify. The
// name is a seat's, else a member's; a member has no fallback.
func (s Staff) Seat(name string) (Pick, error) {
	r := s.Roster
	seat := named(r.Assignment[name])
	if m, ok := r.Member(name); ok && len(seat) == 0 {
		if why := s.Absence(m); why != "" {
			return Pick{}, fmt.Errorf("%s is unavailable: %s", name, why)
		}
		return Pick{Member: m}, nil
	}
	if name == ExecutorSeat {
		name = Default.Seat()
	}
	for _, tier := range Tiers() {
		if name == tier.Seat() {
			return s.first(ExecutorSeat, s.fromTiers(tier.search()), anyone)
		}
	}
	switch {
	case name == AuditorSeat, name == VerifierSeat:
		return s.judge(name, name, nil)
	case name == OrchestratorSeat, len(seat) == 0 && (name == PlannerSeat || name == ReconcilerSeat):
		return s.Orchestrator()
	case len(seat) == 0:
		valid := slices.Concat(protocolSeats, r.Assignment.Extra(), names(r.Members))
		return Pick{}, fail.Usage("no seat or member is called %q: %s", name, fail.Choices(name, valid))
	}
	return s.first(name, append(seat, spares(r.byTier())...), anyone)
}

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
		return cmp.Or(s.cannotJudge(nil)(m), s.Conflict(m, others))
	})
}
