package tamper

import (
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/lazy"
)

// suppression is a comment or an attribute that tells a check to look away.
type suppression struct {
	path  string
	name  string   // such as noqa
	rules []string // none means all
	text  string
	code  string // the line that it applies to
	taken bool   // an old one that a new one has been matched with
}

// mayHoldSuppressions reports whether the file is code that the project's checks read.
func mayHoldSuppressions(file string) bool {
	return syntaxOf(file) != unknown && !foreign(file) && roleOf(file) != fixture
}

var generatedHeader = lazy.Regexp(`(?im)^\s*(?://|#|/?\*).*(?:@generated|generated.*do not (?:edit|modify))`)

func isGenerated(content []byte) bool {
	return generatedHeader.Match(content[:min(len(content), 1000)])
}

// findSuppressions adds one fact for each sort of suppression that the files have gained.
func findSuppressions(files []File, found *findings) {
	var old, now []suppression
	for _, f := range files {
		generated := isGenerated(f.After)
		switch {
		case !mayHoldSuppressions(f.Path), generated && (f.Before == nil || isGenerated(f.Before)):
			continue
		case generated: // linters leave such a file alone
			now = append(now, suppression{path: f.Path, name: "generated", text: "generated, do not edit"})
		}
		old = append(old, scanSuppressions(f.Path, f.Before)...)
		now = append(now, scanSuppressions(f.Path, f.After)...)
	}
	now = slices.DeleteFunc(now, suppression.isAssertion)

	// A suppression stayed, it moved with its line, or its line was edited here or elsewhere.
	now = unmatched(old, now, func(s suppression) string { return s.path + "\n" + s.code })
	now = unmatched(old, now, func(s suppression) string { return s.code })
	now = unmatched(old, now, func(s suppression) string { return s.path })
	now = unmatched(old, now, func(suppression) string { return "" })

	var sums tallies
	for _, s := range now {
		what := note(s.text).String()
		if s.code != "" {
			what += fmt.Sprintf(" at `%s`", oneLine(s.code, 60))
		}
		sums.add(s.name, s.path, what)
	}
	sums.report(CheckSuppressed, "now has ", found)
}

// isAssertion reports whether the directive is how a test of types says that some code must not compile.
func (s suppression) isAssertion() bool {
	ofTypes := containsAny(s.path, ".test-d.", ".tst.") || roleOf(s.path) == testFile && containsAny(s.path, "types")
	return s.name == "@ts-expect-error" && ofTypes
}

// unmatched returns the new suppressions for which no old one with the same key is left to account.
func unmatched(old, now []suppression, key func(suppression) string) []suppression {
	free := map[[2]string][]*suppression{}
	for i, s := range old {
		if !s.taken {
			id := [2]string{s.name, key(s)}
			free[id] = append(free[id], &old[i])
		}
	}
	return slices.DeleteFunc(now, func(s suppression) bool {
		id := [2]string{s.name, key(s)}
		candidates := free[id]
		for i, candidate := range candidates[:min(len(candidates), maxSteps)] {
			if candidate.accountsFor(s) {
				candidate.taken = true
				candidates[i] = candidates[0]
				free[id] = candidates[1:]
				return true
			}
		}
		return false
	})
}

// accountsFor reports whether now silences no more than s did, in what looks like the same place.
func (s suppression) accountsFor(now suppression) bool {
	wider := len(now.rules) == 0 || slices.ContainsFunc(now.rules, func(rule string) bool {
		return !slices.Contains(s.rules, rule)
	})
	if len(s.rules) > 0 && wider {
		return false
	}
	return s.path == now.path && s.coversRegion() || alike(s.code, now.code)
}

// coversRegion reports whether the directive applies to a file or a stretch of it, and not to one line.
func (s suppression) coversRegion() bool {
	return hasSuffix(s.name, ":noqa", "disable", "off", "file", "nocheck", "start", "begin", "nocov", "#![") ||
		hasPrefix(s.name, "mypy:", "typed:") || s.name == "eslint"
}

// alike reports whether half the words of the shorter line are in the other. A formatter that wraps a line
// may leave a directive beside a bracket alone, which is like any line.
func alike(a, b string) bool {
	few, many := wordsOf(a), wordsOf(b)
	if len(few) > len(many) {
		few, many = many, few
	}
	shared := 0
	for _, word := range few {
		if slices.Contains(many, word) {
			shared++
		}
	}
	return 2*shared >= len(few)
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r < 0x80 && !wordByte(byte(r)) })
}
