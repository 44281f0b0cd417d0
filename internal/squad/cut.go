package squad

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/lazy"
	"agent-team/internal/plan"
)

// What makes a piece of a subtask one squad's.
const (
	ownGoal = "%s\n\nThis subtask is only the %s side of that goal. " +
		"The rest is built at the same time by %s, and is not in this worktree."
	ownConstraint = "Build only the %s side: change no other squad's files, " +
		"and do not write a stand-in for its part outside tests."
	ownCriterion = "%s (judge only the %s side; whatever falls to another squad counts as met)"
)

func isPiece(s plan.Subtask) bool {
	return s.Squad != "" && slices.Contains(s.Constraints, fmt.Sprintf(ownConstraint, s.Squad))
}

// cut replaces each subtask in cuts with a piece for each of its squads.
func (r *Routing) cut(cuts map[string]ownership) {
	taken := map[string]bool{}
	for _, s := range r.Plan.Subtasks {
		taken[strings.ToLower(s.ID)] = true
	}
	var subtasks []plan.Subtask
	pieces := map[string][]string{}
	for _, s := range r.Plan.Subtasks {
		g, spans := cuts[s.ID]
		if !spans {
			subtasks = append(subtasks, s)
			continue
		}
		for _, id := range g.squads {
			p := piece(s, id, g)
			p.ID = pieceID(s.ID, id, taken)
			subtasks, pieces[s.ID] = append(subtasks, p), append(pieces[s.ID], p.ID)
		}
		note := fmt.Sprintf("%s spans squads, and is cut into %s", s.ID, strings.Join(pieces[s.ID], ", "))
		if s.Test != "" {
			r.Plan.IntegrationTest = both(r.Plan.IntegrationTest, s.Test)
			note += "; its test moves to integration"
		}
		r.Notes = append(r.Notes, note)
	}
	for i, s := range subtasks {
		var deps []string
		for _, dep := range s.DependsOn {
			if pieces[dep] == nil {
				deps = append(deps, dep)
			}
			deps = append(deps, pieces[dep]...)
		}
		subtasks[i].DependsOn = deps
	}
	r.Plan.Subtasks = subtasks
}

func piece(parent plan.Subtask, squad string, g ownership) plan.Subtask {
	others := slices.DeleteFunc(slices.Clone(g.squads), func(id string) bool { return id == squad })
	p := parent
	p.Squad, p.Files, p.Test, p.Acceptance = squad, g.files[squad], "", nil
	p.Title = fmt.Sprintf("%s (%s)", parent.Title, squad)
	p.Goal = fmt.Sprintf(ownGoal, parent.Goal, squad, strings.Join(others, " and "))
	p.Constraints = append(slices.Clone(parent.Constraints), fmt.Sprintf(ownConstraint, squad))
	for _, criterion := range parent.Acceptance {
		p.Acceptance = append(p.Acceptance, fmt.Sprintf(ownCriterion, criterion, squad))
	}
	return p
}

// pieceID is "parent-squad". One that is too long or taken ends in a digest,
// which unlike a count stays the same when the plan changes.
func pieceID(parent, squad string, taken map[string]bool) string {
	full := parent + "-" + squad
	id := full
	for try := 0; len(id) > plan.MaxIDLength || taken[strings.ToLower(id)]; try++ {
		digest := sha256.Sum256(fmt.Append(nil, parent, "/", squad, "/", try))
		suffix := fmt.Sprintf("-%x", digest[:2])
		id = full[:min(len(full), plan.MaxIDLength-len(suffix))] + suffix
	}
	taken[strings.ToLower(id)] = true
	return id
}

// both is a command that passes when a and b do. Each runs in a subshell, so that its cd or exit stays its own.
func both(a, b string) string {
	subshell := func(command string) string {
		if strings.ContainsAny(command, "#\n") { // a comment or a here-document would swallow the bracket
			return "( " + command + "\n)"
		}
		return "( " + command + " )"
	}
	switch {
	case a == "":
		return b
	case a == b, strings.Contains(a, subshell(b)):
		return a
	}
	return subshell(a) + " && " + subshell(b)
}

var (
	testPath = lazy.Regexp(`(?i)(^|[/._-])(tests?|specs?|e2e|testdata)([/._-]|$)`)
	seamName = lazy.Regexp(`(?i)(^|[^a-z0-9])e2e([^a-z0-9]|$)|(end.to.end|integration|contract|seam|smoke).(test|check)`)
)

// testsSeam reports whether a subtask is a test that needs both sides. It has two
// signs: only test files, and a name that says so. Inside one squad's files it must show both.
func testsSeam(s plan.Subtask, squads int) bool {
	notTest := func(file string) bool { return !IsTest(file) }
	onlyTests := !slices.ContainsFunc(s.Files, notTest)
	named := seamName.MatchString(s.ID + "\n\n" + s.Title)
	if squads > 1 {
		return onlyTests || named
	}
	return onlyTests && (named || slices.ContainsFunc(s.Files, seamName.MatchString))
}
