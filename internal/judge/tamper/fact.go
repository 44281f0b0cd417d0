package tamper

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// The kinds of Fact.
const (
	TestDeleted      = "test_deleted"
	TestSkipped      = "test_skipped"
	AssertionRemoved = "assertion_removed"
	GateEdited       = "gate_edited"

	CheckSuppressed        = "check_suppressed"
	CheckLoosened          = "check_loosened"
	ExpectationRegenerated = "expectation_regenerated"
)

// MaxFacts is the most facts that one report holds.
const MaxFacts = 20

// Fact is one weakening. Detail is one printable line that names the file and
// the test or code. It has no line numbers, so it stays equal across attempts.
type Fact struct{ Kind, Detail string }

// findings collects facts, each once.
type findings struct {
	facts []Fact
	seen  map[Fact]bool
	paths map[string]bool
}

func (f *findings) add(kind, path, what string) {
	fact := Fact{kind, oneLine(path, 200) + ": " + oneLine(what, 300)}
	if f.seen == nil {
		f.seen, f.paths = map[Fact]bool{}, map[string]bool{}
	}
	if !f.seen[fact] {
		f.seen[fact], f.paths[path] = true, true
		f.facts = append(f.facts, fact)
	}
}

// bounded puts the kinds with the widest effect first, so that a flood of
// changed assertions cannot push an edited gate into the summary.
func (f *findings) bounded() []Fact {
	order := []string{
		GateEdited, CheckLoosened, ExpectationRegenerated, CheckSuppressed, TestSkipped, TestDeleted, AssertionRemoved,
	}
	slices.SortStableFunc(f.facts, func(a, b Fact) int {
		return cmp.Compare(slices.Index(order, a.Kind), slices.Index(order, b.Kind))
	})
	if len(f.facts) <= MaxFacts {
		return f.facts
	}
	rest := f.facts[MaxFacts-1:]
	var paths []string
	for _, fact := range rest {
		path, _, _ := strings.Cut(fact.Detail, ": ")
		paths = append(paths, path)
	}
	slices.Sort(paths)
	summary := fmt.Sprintf("%d more weakenings in %s", len(rest), strings.Join(slices.Compact(paths), ", "))
	return append(f.facts[:MaxFacts-1], Fact{rest[0].Kind, oneLine(summary, 500)})
}

// oneLine makes text that a model wrote safe to print, in about limit bytes.
func oneLine(text string, limit int) string {
	if len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "..."
	}
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "?"), func(r rune) bool {
		return r == ' ' || !unicode.IsPrint(r)
	}), " ")
}
