package review

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
)

// panel keeps the reviewers apart while each job fails over on its own.
// A member belongs to the first job that picks it, so nobody is heard, or found wanting, in two.
type panel struct {
	mu      sync.Mutex
	sitting map[journal.JobID]roster.Pick
	claimed map[string]journal.JobID // by member
}

// panelOf seats those whom the journal shows at work, so that a resume changes nobody's place.
func panelOf(s *runstate.State) *panel {
	p := &panel{sitting: map[journal.JobID]roster.Pick{}, claimed: map[string]journal.JobID{}}
	sit := func(job journal.JobID, member string) {
		m, _ := s.Roster.Member(member)
		p.sitting[job], p.claimed[m.Name] = roster.Pick{Member: m}, job
	}
	for _, e := range s.Events {
		switch e.Type {
		case journal.CallStarted:
			sit(e.Job, e.Call.Member)
		case journal.Judged: // a verdict that was taken from an earlier review has no call
			sit(e.Job, e.Verdict.Member)
		case journal.Settled:
			delete(p.sitting, e.Job)
		}
	}
	return p
}

// fill seats the jobs in order, so that who reviews does not depend on which call starts first.
// It fails only when there is nobody at all.
func (p *panel) fill(staff roster.Staff, jobs []journal.JobID) error {
	var first error
	for _, job := range jobs {
		if _, seated := p.sitting[job]; !seated {
			_, err := p.seat(staff, job)
			first = cmp.Or(first, err)
		}
	}
	if len(p.sitting) > 0 {
		return nil
	}
	return first
}

// seat returns the job's member for as long as that one can be called, and then the next.
func (p *panel) seat(staff roster.Staff, job journal.JobID) (roster.Pick, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if pick, ok := p.sitting[job]; ok && staff.Absence(pick.Member) == "" {
		return pick, nil
	}
	delete(p.sitting, job)
	var others []string
	for _, other := range slices.Sorted(maps.Keys(p.sitting)) {
		others = append(others, p.sitting[other].Member.Name)
	}
	skip := map[string]string{}
	for member, owner := range p.claimed {
		if owner != job {
			skip[member] = "was asked as " + owner.String()
		}
	}
	maps.Copy(skip, staff.Skip)
	staff.Skip = skip
	pick, err := staff.Reviewer(others)
	if err == nil {
		p.sitting[job], p.claimed[pick.Member.Name] = pick, job
	}
	return pick, err
}
