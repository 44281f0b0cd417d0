package roster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/fail"
)

// note is a problem or a warning.
type note struct {
	at        origin
	key, text string
}

// problem refuses the roster. A key gets one problem at most, since a second would only follow from the first.
func (l *loader) problem(at origin, key, format string, args ...any) {
	if len(l.problems) <= maxNotes && (key == "" || !l.failed(key)) {
		l.problems = append(l.problems, note{at, key, fmt.Sprintf(format, args...)})
	}
}

// failed reports whether the key has a problem, or the invoke that should have held it.
func (l *loader) failed(key string) bool {
	return slices.ContainsFunc(l.problems, func(n note) bool {
		return n.key == key || strings.HasSuffix(n.key, ".invoke") && strings.HasPrefix(key, n.key+".")
	})
}

func (l *loader) warn(at origin, key, format string, args ...any) {
	if len(l.warnings) <= maxNotes {
		l.warnings = append(l.warnings, note{at, key, fmt.Sprintf(format, args...)})
	}
}

// messages renders notes in the order of their places, the first maxNotes of them.
func messages(notes []note) []string {
	slices.SortStableFunc(notes, func(a, b note) int {
		return cmp.Or(cmp.Compare(a.at.file(), b.at.file()), cmp.Compare(a.at.offset, b.at.offset))
	})
	var lines []string
	for i, n := range notes {
		if i == maxNotes {
			return append(lines, "and more")
		}
		parts := slices.DeleteFunc([]string{n.at.String(), n.key, n.text}, func(part string) bool { return part == "" })
		lines = append(lines, strings.Join(parts, ": "))
	}
	return lines
}

// Invalid is a roster that cannot be used.
type Invalid struct {
	Problems []string
	Warnings []string
}

func (e *Invalid) Error() string {
	if len(e.Problems) == 1 {
		return e.Problems[0]
	}
	return "the roster has several problems:\n  " + strings.Join(e.Problems, "\n  ")
}

// failure offers the warnings as hints: a misspelt key is often why another is missing.
func (l *loader) failure() error {
	invalid := &Invalid{Problems: messages(l.problems), Warnings: messages(l.warnings)}
	return &fail.Error{Err: invalid, Code: fail.WrongCall, Hints: fail.Join(invalid.Warnings, nil)}
}
