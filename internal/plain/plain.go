// Package plain keeps text from models, gates and repositories from acting on a terminal.
package plain

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Compiled on first use: most text has no escape, and wrappers must start fast.
var escapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(\x07|\x1b\\)|\x1b[ -/]*[0-~]`)
})

// Text returns s as valid UTF-8 without escape sequences, direction overrides
// or control characters. Newlines and tabs stay.
func Text(s string) string {
	if strings.Contains(s, "\x1b") {
		s = escapes().ReplaceAllString(s, "")
	}
	return strings.Map(func(r rune) rune {
		override := r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
		if override || unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, s)
}

// Line returns s as one line of at most width characters, ending in "…" when cut.
func Line(s string, width int) string {
	line := []rune(strings.Join(strings.Fields(Text(s)), " "))
	if len(line) > width {
		return string(line[:max(width-1, 0)]) + "…"
	}
	return string(line)
}
