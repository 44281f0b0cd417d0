// Package roster reads and edits team.json, and decides who takes each call.
//
// It starts no process and knows nothing of this machine: callers tell a Staff
// who is unavailable. A Roster from Sources.Load is valid, has every rule filled in,
// and survives a JSON round trip, so a journal can record it.
package roster

import (
	"slices"
	"strings"
)

// version is the newest format of team.json that this package reads.
const version = 1

// Roster is every layer of team.json merged into one.
//
// The json tags are the keys of team.json, except on fields marked
// `roster:"derived"`, which Load works out and a file cannot set.
type Roster struct {
	Version      int          `json:"version"`
	Members      []Member     `json:"members"`
	Assignment   Assignment   `json:"assignment"`
	Policies     []string     `json:"policies,omitzero" roster:"adds"`
	Instructions Instructions `json:"instructions,omitzero"`
	Rules        Rules        `json:"rules"`
	Project      Project      `json:"project"`

	Squads    map[string]Squad    `json:"squads,omitzero"` // the library, by id
	Roles     map[string]Role     `json:"roles,omitzero"`
	Pipelines map[string]Pipeline `json:"pipelines,omitzero"`

	Files    []string `json:"files,omitzero" roster:"derived"` // the user's files that were read, in order
	Warnings []string `json:"warnings,omitzero" roster:"derived"`
	Bundled  bool     `json:"bundled" roster:"derived"` // the members are the bundled ones

	// Origins says where each value was set, by a key such as "members.opus.model"
	// or "policies[0]". A journal leaves it out: a moved line is no change of roster.
	Origins map[string]Origin `json:"-" roster:"derived"`
}

// Member finds a member by name.
func (r *Roster) Member(name string) (Member, bool) {
	i := slices.IndexFunc(r.Members, func(m Member) bool { return m.Name == name })
	if i < 0 {
		return Member{}, false
	}
	return r.Members[i], true
}

func names(members []Member) []string {
	var list []string
	for _, m := range members {
		list = append(list, m.Name)
	}
	return list
}

// Project is what a worktree needs before it can build, and what must pass in it.
type Project struct {
	Setup []Command `json:"setup,omitzero"`
	Copy  []string  `json:"copy,omitzero"` // relative to the project's root
	Gates Gates     `json:"gates"`

	Detect *bool    `json:"detect,omitzero"` // see Detects
	Squads []string `json:"squads,omitzero"` // pinned for every run
}

// Detects reports whether a run may use commands that it finds in the project's manifests.
func (p Project) Detects() bool { return p.Detect == nil || *p.Detect }

// HasCommands reports whether a file sets a setup or a gate. An empty list counts, since somebody wrote it.
func (p Project) HasCommands() bool {
	return p.Setup != nil || p.Gates.Subtask != nil || p.Gates.Integration != nil
}

// HasExclusive reports whether any of the project's commands must run alone.
func (p Project) HasExclusive() bool {
	isExclusive := func(c Command) bool { return c.Exclusive }
	return slices.ContainsFunc(slices.Concat(p.Setup, p.Gates.Subtask, p.Gates.Integration), isExclusive)
}

// IsExclusive reports whether the project lists the command as one that must run alone.
func (p Project) IsExclusive(command string) bool {
	return slices.ContainsFunc(slices.Concat(p.Setup, p.Gates.Subtask, p.Gates.Integration), func(c Command) bool {
		return c.Exclusive && strings.TrimSpace(c.Run) == strings.TrimSpace(command)
	})
}

// Gates are the project's own checks, run besides those that a plan names.
type Gates struct {
	Subtask     []Command `json:"subtask,omitzero"`
	Integration []Command `json:"integration,omitzero"`
}
