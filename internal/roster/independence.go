package roster

import (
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

// conflict says why judge may not judge the work of authors, or "" when it may.
func (r *Roster) conflict(judge Member, authors []string) string {
	if slices.Contains(authors, judge.Name) {
		return "is an author"
	}
	level := r.Rules.Independence
	for _, name := range authors {
		// Nobody knows which model the host runs, so its name is all there is to compare.
		author, ok := r.Member(name)
		if !ok || author.isSession() {
			continue
		}
		if level != ByMember && sameModel(judge, author) {
			return "has the same model as " + name
		}
		if level == ByProvider && sameProvider(judge, author) {
			return "has the same provider as " + name
		}
	}
	return ""
}

func sameModel(a, b Member) bool {
	if model := strings.TrimSpace(a.Model); model != "" && strings.EqualFold(model, strings.TrimSpace(b.Model)) {
		return true
	}
	// Given no model, one CLI runs the same default for both.
	return !a.External() && a.Backend() == b.Backend() && a.ModelArg() == "" && b.ModelArg() == ""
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
