package roster

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agent-team/internal/fail"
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
	return id != "" && len(id) <= 32 &&
		strings.Contains(alphanumeric, id[:1]) && strings.Trim(id, alphanumeric+"-_") == ""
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
	return map[string][]string{
		"worker": s.Worker, "reviewer": s.Reviewer, "tester": s.Tester, "manager": s.Manager, "members": s.Members,
	}
}

// IsBundledAcceptance reports whether the command is the library's guess at how a half is tested, and nobody's choice.
func IsBundledAcceptance(command string) bool {
	bundled := gjson.GetBytes(embedded("squads.json"), "squads.@values.#.acceptance").Array()
	return slices.ContainsFunc(bundled, func(known gjson.Result) bool { return known.Str == command })
}
