// Package glob matches the paths of a project, and compares patterns with each other.
//
// A pattern starts at the project's root. "*", "?" and "[a-z]" stay inside one name,
// "**" is any number of names, "{a,b}" is either, and a backslash escapes the next character.
// Brackets also match themselves, since web frameworks call folders "[id]". A pattern that
// ends in "/", or has no "*", no "?" and no extension, is a folder with all that it holds.
package glob

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const deep = "**"

// Pattern is a parsed glob. The zero Pattern matches nothing.
type Pattern struct{ forms []form }

// form is one choice of a pattern's braces.
type form struct {
	names      []string
	head, tail string // text that every match starts and ends with, which refuses most paths cheaply
}

// Match reports whether the pattern matches a clean, relative path.
func (p Pattern) Match(file string) bool {
	for i := range p.forms {
		f := &p.forms[i]
		if strings.HasPrefix(file, f.head) && strings.HasSuffix(file, f.tail) && match(f.names, file) {
			return true
		}
	}
	return false
}

// Filter returns the files that match.
func (p Pattern) Filter(files []string) []string {
	var matched []string
	for _, file := range files {
		if p.Match(file) {
			matched = append(matched, file)
		}
	}
	return matched
}

// match backtracks only to the latest "**", so that many of them cost no more than one.
func match(names []string, file string) bool {
	var retryNames []string
	var retryFile string
	for file != "" {
		first, rest, _ := strings.Cut(file, "/")
		switch {
		case len(names) == 1 && names[0] == deep:
			return true
		case len(names) > 0 && names[0] == deep:
			names = names[1:]
			retryNames, retryFile = names, rest
		case len(names) > 0 && matchName(names[0], first):
			names, file = names[1:], rest
		case retryNames != nil:
			names, file = retryNames, retryFile
			_, retryFile, _ = strings.Cut(retryFile, "/")
		default:
			return false
		}
	}
	return len(names) == 0 || slices.Equal(names, []string{deep})
}

// matchName reads brackets both as a set of characters and as themselves.
func matchName(pattern, name string) bool {
	if doublestar.MatchUnvalidated(pattern, name) {
		return true
	}
	return strings.Contains(name, "[") && doublestar.MatchUnvalidated(strings.ReplaceAll(pattern, "[", `\[`), name)
}
