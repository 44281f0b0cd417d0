package roster

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Pick is the member who takes a call.
type Pick struct {
	Member   Member
	Tier     Tier   // executors only: the tier that the member came from
	Fallback string // "" for the first choice, else a sentence to announce: who was passed over and why

	Authors []string // judges only: those of whom it must be independent

	passed string // the end of that sentence, for a table that already names the member and the seat
}

// candidate is a member who might take a call.
type candidate struct {
	name  string
	tier  Tier
	spare bool // no seat names it for this job, so passing it over is no news
}

func named(names []string) []candidate {
	var list []candidate
	for _, name := range names {
		list = append(list, candidate{name: name})
	}
	return list
}

func spares(members []Member) []candidate {
	var list []candidate
	for _, m := range members {
		list = append(list, candidate{name: m.Name, spare: true})
	}
	return list
}

// offered reports whether the bundled roster has a member of this name, disabled: a judge from another vendor.
func offered(name string) bool { return slices.Contains(offers(), name) }

var offers = sync.OnceValue(func() []string {
	var bundled struct{ Members []Member }
	// Every load reads the same file, and says what is wrong with it.
	_ = json.Unmarshal(embedded("team.json"), &bundled)
	return names(slices.DeleteFunc(bundled.Members, Member.IsEnabled))
})

// judges lists a judge's seat. Passing over a bundled vendor that is not enabled
// is not reported, unless the seat has only such members.
func (r *Roster) judges(seat string) []candidate {
	list := named(r.Assignment[seat])
	for i, c := range list {
		m, _ := r.Member(c.name)
		list[i].spare = !m.IsEnabled() && !m.External() && offered(m.Name)
	}
	if !slices.ContainsFunc(list, func(c candidate) bool { return !c.spare }) {
		return named(r.Assignment[seat])
	}
	return list
}

func (s Staff) fromTiers(tiers []Tier) []candidate {
	var list []candidate
	for _, tier := range tiers {
		for _, name := range s.Roster.Executors(tier) {
			list = append(list, candidate{name: name, tier: tier})
		}
	}
	return list
}

// objection says why a member is unfit for a job, or "" when it is fit.
type objection func(Member) string

// first picks the first candidate who is fit and available. The job is a noun
// such as "verifier". Fitness comes first, because finding out whether a
// member is available may cost the caller a process.
func (s Staff) first(job string, candidates []candidate, unfit objection) (Pick, error) {
	var seen, refused, announced []string
	for _, c := range candidates {
		m, ok := s.Roster.Member(c.name)
		if !ok || slices.Contains(seen, c.name) {
			continue
		}
		seen = append(seen, c.name)
		why, news := s.benched(m), !c.spare
		if why == "" {
			why = unfit(m)
		}
		if why == "" {
			why, news = s.Absence(m), true
		}
		if why == "" {
			pick := Pick{Member: m, Tier: c.tier}
			if len(announced) > 0 {
				pick.passed = "in place of " + strings.Join(announced, ", ")
				pick.Fallback = fmt.Sprintf("%s is the %s %s", m.Name, job, pick.passed)
			}
			return pick, nil
		}
		entry := fmt.Sprintf("%s (%s)", m.Name, why)
		refused = append(refused, entry)
		if news {
			announced = append(announced, entry)
		}
	}
	why := cmp.Or(strings.Join(refused, ", "), "the roster has no member for it")
	return Pick{}, fmt.Errorf("nobody can be the %s: %s", job, why)
}

// Absence says why the member can take no call at all now, or "" when it can.
func (s Staff) Absence(m Member) string {
	why := cmp.Or(s.benched(m), s.Skip[m.Name])
	if why != "" || s.Unavailable == nil || s.working && s.Hosted && m.Subagent() {
		return why
	}
	why = s.Unavailable(m)
	if why != "" && s.Hosted && m.Subagent() {
		return "a subagent only works, and to judge it needs its CLI: " + why
	}
	return why
}

// benched is the part of Absence that is known without asking the caller.
func (s Staff) benched(m Member) string {
	switch {
	case !m.IsEnabled():
		return "disabled"
	case m.isSession() && !s.Hosted:
		return "no host session"
	}
	return ""
}

func anyone(Member) string { return "" }

func cannotConsult(m Member) string {
	if m.External() && m.Invoke.Consult == "" {
		return "has no consult command"
	}
	return ""
}

func cannotWork(m Member) string {
	if m.External() && m.Invoke.Worker == "" {
		return "has no worker command"
	}
	return ""
}

// cannotJudge objects to whoever may not audit or verify the work of authors.
func (s Staff) cannotJudge(authors []string) objection {
	return func(m Member) string {
		if m.isSession() {
			return "the host session never judges"
		}
		return cmp.Or(cannotConsult(m), s.Conflict(m, authors))
	}
}

// cannotJoin objects to whoever may not add work to that of authors.
func (s Staff) cannotJoin(authors []string) objection {
	return func(m Member) string {
		if why := cannotWork(m); why != "" {
			return why
		}
		for _, name := range s.Judges {
			if judge, ok := s.Roster.Member(name); ok && s.Conflict(judge, []string{m.Name}) != "" {
				return name + " must judge the work"
			}
		}
		if _, err := s.Verifier(slices.Concat(authors, []string{m.Name})); err != nil {
			// A member who is away anyway is better described by that.
			return cmp.Or(s.Absence(m), "would leave no independent verifier")
		}
		return ""
	}
}
