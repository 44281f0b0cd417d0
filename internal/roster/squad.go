package roster

import (
	"maps"
	"slices"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/glob"
	"agent-team/internal/plain"
)

// Squad is an entry of the library: a part of a project, and who works on it.
// Each seat is an order of preference, and an empty one is filled from the Assignment.
type Squad struct {
	Charter    string   `json:"charter,omitzero"`
	Owns       []string `json:"owns,omitzero"`       // globs
	Acceptance string   `json:"acceptance,omitzero"` // the shell command that proves its part alone
	Worker     []string `json:"worker,omitzero"`
	Reviewer   []string `json:"reviewer,omitzero"`
	Tester     []string `json:"tester,omitzero"`
	Manager    []string `json:"manager,omitzero"`
	Members    []string `json:"members,omitzero"` // who else may take its work
	Skills     []string `json:"skills,omitzero"`
	Match      Match    `json:"match,omitzero"`
}

// Match is the evidence that selects a squad for a task.
type Match struct {
	Keywords   []string `json:"keywords,omitzero"`
	Files      []string `json:"files,omitzero"` // globs; one with no "/" is a name in any folder
	Extensions []string `json:"extensions,omitzero"`
	Priority   int      `json:"priority,omitzero"` // added to the score; below zero, only a pin selects the squad
}

// SquadIDRule describes the ids that ValidSquadID accepts.
const SquadIDRule = `use up to 32 lower-case letters, digits, "-" and "_", starting with a letter or digit`

// ValidSquadID reports whether id is safe as a part of a subtask's id.
func ValidSquadID(id string) bool {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyz0123456789"
	return id != "" && len(id) <= 32 && strings.Contains(alphanumeric, id[:1]) && strings.Trim(id, alphanumeric+"-_") == ""
}

// SquadIDs lists the library in order.
func (r *Roster) SquadIDs() []string { return slices.Sorted(maps.Keys(r.Squads)) }

// Squad finds a squad of the library. The error is a *fail.Error with exit code 2.
func (r *Roster) Squad(id string) (Squad, error) {
	sq, ok := r.Squads[id]
	if !ok {
		return sq, fail.Usage("no squad is called %.64q; %s", id, fail.Choices(id, r.SquadIDs()))
	}
	return sq, nil
}

// seats is every list of members' names, by its key.
func (s Squad) seats() map[string][]string {
	return map[string][]string{"worker": s.Worker, "reviewer": s.Reviewer, "tester": s.Tester, "manager": s.Manager, "members": s.Members}
}

func squadKey(id string) string { return "squads." + plain.Line(id, 64) }

func (l *loader) validateSquads() {
	r := &l.roster
	for _, id := range r.SquadIDs() {
		sq, key := r.Squads[id], squadKey(id)
		if len(sq.Owns) == 0 && !l.failed(key+".owns") {
			l.refuse(key, `a squad needs "owns": the globs of its files`)
		}
		if strings.ContainsRune(sq.Acceptance, 0) {
			l.refuse(key+".acceptance", "no command can hold a NUL character")
		}
		l.validateGlobs(key+".owns", sq.Owns)
		l.validateGlobs(key+".match.files", sq.Match.Files)
		for seat, members := range sq.seats() {
			for i, name := range members {
				l.oneOf(indexed(key+"."+seat, i), "a member", name, names(r.Members))
			}
		}
	}
	for i, id := range r.Project.Squads {
		if _, err := r.Squad(id); err != nil {
			l.doubt(indexed("project.squads", i), "%v", err)
		}
	}
}

func (l *loader) validateGlobs(key string, patterns []string) {
	for i, pattern := range patterns {
		if _, err := glob.Parse(pattern); err != nil {
			l.refuse(indexed(key, i), "%.64q is not a glob: %v", pattern, err)
		}
	}
}

// AddSquad writes a squad into this file. Over a squad of a layer below, it changes only the fields that it sets.
func (d *Draft) AddSquad(id string, sq Squad) error {
	if !ValidSquadID(id) {
		return fail.Usage("%.64q cannot be a squad's id: %s", id, SquadIDRule)
	}
	if d.Has("squads", id) {
		return fail.Usage("the %s's team.json already has a squad called %q", d.layer, id).
			Hint("edit it there, or first: team squad remove %s", id)
	}
	if _, overrides := d.below.Squads[id]; !overrides && len(sq.Owns) == 0 {
		return fail.Usage("say which files %s owns", id).Hint("team squad new %s --owns '%s/**'", id, id)
	}
	return d.Set(sq, "squads", id)
}

// DropSquad takes a squad out of this file, which reveals the one of a layer below, if there is one.
func (d *Draft) DropSquad(id string) error {
	if d.Has("squads", id) {
		return d.Remove("squads", id)
	}
	if _, err := d.Roster.Squad(id); err != nil {
		return err
	}
	return fail.Usage("%s is not in the %s's team.json, but in a layer below it", id, d.layer).
		Hint("to use it only when it is pinned: team squad new %s --priority -1", id)
}
