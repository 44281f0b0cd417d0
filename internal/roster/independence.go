package roster

import (
	"path"
	"slices"
	"strings"
)

// Independence is how far a judge must stand from the authors of what it judges.
type Independence string

// The levels. Each implies the ones before it.
const (
	ByMember   Independence = "member"
	ByModel    Independence = "model"
	ByProvider Independence = "provider"
)

// Conflict says why judge may not judge the work of authors, or "" when it may.
func (s Staff) Conflict(judge Member, authors []string) string {
	if slices.Contains(authors, judge.Name) {
		return "is an author"
	}
	level := s.Roster.Rules.Independence
	for _, name := range authors {
		// Nobody knows which model the host runs, so its name is all there is to compare.
		author, ok := s.Roster.Member(name)
		if !ok || author.isSession() {
			continue
		}
		if level != ByMember && s.sameModel(judge, author) {
			return "has the same model as " + name
		}
		if level == ByProvider && sameProvider(judge, author) {
			return "has the same provider as " + name
		}
	}
	return ""
}

func (s Staff) sameModel(a, b Member) bool {
	if overlap(s.models(a), s.models(b)) {
		return true
	}
	// Given no model, one CLI runs the same default for both.
	isDefault := func(m Member) bool { return plainModel(m.ModelArg()) == "" }
	isOneCLI := !a.External() && a.Backend() == b.Backend() && a.agentProgram() == b.agentProgram()
	return isOneCLI && isDefault(a) && isDefault(b)
}

// models lists those that the member may be, by its entry and by its CLI's reports.
func (s Staff) models(m Member) []string {
	list := meanings(m.Model, m.vendor())
	for _, name := range s.Reported[m.Name] {
		list = append(list, meanings(name, m.vendor())...)
	}
	return list
}

// agentProgram is the name of the program that an ACP member starts, or "".
func (m Member) agentProgram() string {
	words := strings.Fields(m.Invoke.Agent)
	if len(words) == 0 || m.builtin().Agent == "" {
		return ""
	}
	return path.Base(words[0])
}

func sameProvider(a, b Member) bool { return a.vendor() != "" && a.vendor() == b.vendor() }

func (r *Roster) sharesProvider(m Member, others []string) bool {
	return slices.ContainsFunc(others, func(name string) bool {
		other, ok := r.Member(name)
		return ok && !other.isSession() && sameProvider(m, other)
	})
}

// outsidersFirst lists every member: those who share no provider with an
// author, then the rest, each group from the highest tier down.
func (r *Roster) outsidersFirst(authors []string) []Member {
	var outsiders, rest []Member
	for _, m := range r.byTier() {
		if r.sharesProvider(m, authors) {
			rest = append(rest, m)
		} else {
			outsiders = append(outsiders, m)
		}
	}
	return append(outsiders, rest...)
}
