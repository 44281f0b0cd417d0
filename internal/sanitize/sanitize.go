// Package sanitize keeps text from models, gates and repositories from acting on a terminal.
package sanitize

import (
	"fmt"
	"strings"
	"unicode"

	"agent-team/internal/lazy"
)

// Compiled on first use: most text has no escape, and wrappers must start fast.
var escapes = lazy.Regexp(`\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(\x07|\x1b\\)|\x1b[ -/]*[0-~]`)

// Text returns s as valid UTF-8 without escape sequences, direction overrides
// or control characters. Newlines and tabs stay.
func Text(s string) string {
	if strings.Contains(s, "\x1b") {
		s = escapes.ReplaceAllString(s, "")
	}
	return strings.Map(func(r rune) rune {
		if acts(r) {
			return -1
		}
		return r
	}, s)
}

// acts reports whether a terminal would do more with r than show it.
func acts(r rune) bool {
	override := r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
	return override || unicode.IsControl(r) && r != '\n' && r != '\t'
}

// JSON returns encoded JSON with the same value, in which nothing acts on a terminal.
// An encoder escapes only the controls below U+0020.
func JSON(encoded string) string {
	var safe strings.Builder
	for _, r := range encoded {
		if r >= ' ' && acts(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// Flat returns all of s as one line.
func Flat(s string) string { return strings.Join(strings.Fields(Text(s)), " ") }

// Line returns s as one line of at most width characters, ending in "…" when cut.
func Line(s string, width int) string {
	line := []rune(Flat(s))
	if len(line) > width {
		return string(line[:max(width-1, 0)]) + "…"
	}
	return string(line)
}

// ShellWord quotes text as one word for sh.
func ShellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// ShellQuote is ShellWord for a command that a person reads: it leaves text bare where a shell needs no quotes.
func ShellQuote(text string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:@+"
	if text != "" && strings.Trim(text, safe) == "" {
		return text
	}
	return ShellWord(text)
}
