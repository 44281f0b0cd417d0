package squad

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"agent-team/internal/lazy"
	"agent-team/internal/plan"
)

// Blame is whom a red gate's output points to.
type Blame struct {
	Squad   string        // "" when the evidence names nobody
	Files   []string      // those of the tree that the output names, sorted
	Clauses []plan.Clause // those that it names, or for a seam that names none, those between the files' owners
	Seam    bool
}

// Assign reads the output of a red gate. A clause that it names, or files of two
// squads, make a seam, which goes to the provider; otherwise the files' one owner has it.
// A test's path is no evidence, since a test fails for faults anywhere: with nothing better, the provider owes the clause.
func Assign(squads []Squad, contract []plan.Clause, files []string, output string) Blame {
	output = failures(output)
	b := Blame{Files: namedFiles(files, output), Clauses: namedClauses(contract, output)}
	all := bordersOf(squads)
	var owners []string
	for _, file := range b.Files {
		if id := all.owner(file); id != "" && !IsTest(file) && !slices.Contains(owners, id) {
			owners = append(owners, id)
		}
	}
	if test := slices.IndexFunc(b.Files, IsTest); test >= 0 && len(owners) == 0 && len(b.Clauses) == 0 {
		return b.owed(contract, all.owner(b.Files[test]), IDs(squads))
	}
	involved := func(id string) bool { return slices.Contains(owners, id) }
	b.Seam = len(b.Clauses) > 0 || len(owners) > 1
	if !b.Seam {
		b.Squad = strings.Join(owners, "")
		return b
	}
	if len(b.Clauses) == 0 {
		b.Clauses = filter(contract, func(c plan.Clause) bool {
			return involved(c.Provider) && slices.ContainsFunc(c.Consumers, involved)
		})
	}
	// Of several providers, one whose files are named too is the likelier.
	likelier := filter(b.Clauses, func(c plan.Clause) bool { return involved(c.Provider) })
	for _, c := range slices.Concat(likelier, b.Clauses) {
		if slices.Contains(IDs(squads), c.Provider) {
			b.Squad = c.Provider
			break
		}
	}
	return b
}

// owed blames the provider of the clauses that a test on this side could be about, if they have but one.
func (b Blame) owed(contract []plan.Clause, side string, squads []string) Blame {
	b.Clauses = filter(contract, func(c plan.Clause) bool {
		return side == "" || c.Provider == side || slices.Contains(c.Consumers, side)
	})
	if len(b.Clauses) == 0 {
		return b
	}
	provider := b.Clauses[0].Provider
	another := slices.ContainsFunc(b.Clauses, func(c plan.Clause) bool { return c.Provider != provider })
	if b.Seam = true; !another && slices.Contains(squads, provider) {
		b.Squad = provider
	}
	return b
}

// IsTest reports whether the path is that of a test, or of what tests use.
func IsTest(file string) bool { return testPath.MatchString(path.Clean(file)) }

func filter(contract []plan.Clause, keep func(plan.Clause) bool) []plan.Clause {
	var kept []plan.Clause
	for _, c := range contract {
		if keep(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

var (
	colour     = lazy.Regexp(`\x1b\[[0-9;]*m`)
	passedLine = lazy.Regexp(`(?m)^[ \t]*(ok\s|PASS\b|--- (PASS|SKIP)|=== (RUN|PAUSE|CONT)|` +
		`# Subtest:|[✓✔√]|\S+ PASSED\b|\S+\.py \.+( |$)).*`)
)

// failures leaves out the lines on which a test runner lists what passed, since their files are not at fault.
func failures(output string) string {
	return passedLine.ReplaceAllString(colour.ReplaceAllString(output, ""), "")
}

// namedClauses prefers whole names, which tell "GET /todos" from "POST /todos", to routes.
func namedClauses(contract []plan.Clause, output string) []plan.Clause {
	if named := filter(contract, func(c plan.Clause) bool { return mentions(output, c.Name) }); len(named) > 0 {
		return named
	}
	return filter(contract, func(c plan.Clause) bool {
		return slices.ContainsFunc(strings.Fields(c.Name), func(word string) bool {
			return len(word) > 1 && word[0] == '/' && mentions(output, word)
		})
	})
}

// mentions finds a name that is not part of a longer word or path. A parameter
// of a route, such as {id} or :id, stands for any value, and a query for any or none.
func mentions(output, name string) bool {
	name, _, _ = strings.Cut(name, "?")
	parts := strings.Split(name, "/")
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(part)
		if i > 0 && strings.IndexAny(part, "{:<[") == 0 {
			parts[i] = `[^/\s]+`
		}
	}
	const before, after = `(?m)(^|[^\w./-]|https?://[^/\s]+)`, `($|[^\w./-]|\.(\s|$))`
	found, err := regexp.MatchString(before+strings.Join(parts, "/")+after, output)
	return name != "" && err == nil && found
}
