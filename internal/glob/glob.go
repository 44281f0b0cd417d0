// Package glob matches the paths of a project, and compares patterns with each other.
//
// A pattern starts at the project's root. "*", "?" and "[a-z]" stay inside one name,
// "**" is any number of names, and "{a,b}" is either. A pattern that ends in "/", or
// has neither a wildcard nor an extension, is a folder with all that it holds.
package glob

import (
	"errors"
	"path"
	"slices"
	"strings"
)

// Limits that keep matching quick whoever wrote the pattern.
const (
	maxLength = 1000
	maxForms  = 64
	maxDeep   = 3
)

const deep = "**"

// Pattern is a parsed glob. The zero Pattern matches nothing.
type Pattern struct{ forms []form }

// form is one choice of a pattern's braces.
type form struct {
	names      []string
	head, tail string // text that every match starts and ends with, which refuses most paths cheaply
}

// Parse reads a pattern. The error says what is wrong without repeating it.
func Parse(text string) (Pattern, error) {
	if len(text) > maxLength {
		return Pattern{}, errors.New("it is too long")
	}
	if strings.Contains(text, `\`) || strings.HasPrefix(text, "!") {
		return Pattern{}, errors.New(`neither \ nor a leading ! is supported`)
	}
	texts, err := expand(text)
	if err != nil {
		return Pattern{}, err
	}
	var p Pattern
	for _, text := range texts {
		f, err := parseForm(text)
		if err != nil {
			return Pattern{}, err
		}
		p.forms = append(p.forms, f)
	}
	return p, nil
}

// expand spells out the braces, innermost first.
func expand(text string) ([]string, error) {
	var done []string
	for todo := []string{text}; len(todo) > 0; todo = todo[1:] {
		before, after, closed := strings.Cut(todo[0], "}")
		open := strings.LastIndexByte(before, '{')
		switch {
		case closed != (open >= 0):
			return nil, errors.New("its braces do not pair up")
		case len(done)+len(todo) > maxForms:
			return nil, errors.New("its braces hold too many choices")
		case !closed:
			done = append(done, todo[0])
		default:
			for choice := range strings.SplitSeq(before[open+1:], ",") {
				todo = append(todo, before[:open]+choice+after)
			}
		}
	}
	return done, nil
}

func parseForm(text string) (form, error) {
	if text == "" || path.IsAbs(text) || slices.Contains(strings.Split(text, "/"), "..") {
		return form{}, errors.New("it is not a relative path inside the project")
	}
	clean := path.Clean(strings.ReplaceAll(text, "[!", "[^"))
	if strings.HasSuffix(text, "/") || !wild(clean) && strings.LastIndexByte(path.Base(clean), '.') <= 0 {
		clean = path.Join(clean, deep)
	}
	names := slices.CompactFunc(strings.Split(clean, "/"), func(a, b string) bool { return a == deep && b == deep })
	depth := 0
	for _, name := range names {
		if _, err := path.Match(name, ""); err != nil {
			return form{}, errors.New("its brackets do not hold a set of characters")
		}
		if name == deep {
			depth++
		}
	}
	if depth > maxDeep {
		return form{}, errors.New("it has ** too often")
	}
	head, tail := ends(clean)
	return form{names, strings.TrimSuffix(head, "/"), strings.TrimPrefix(tail, "/")}, nil
}

// wild reports whether text has a wildcard or braces.
func wild(text string) bool { return strings.ContainsAny(text, "*?[{") }

// ends returns the text before the first wildcard and after the last.
func ends(text string) (head, tail string) {
	first := strings.IndexAny(text, "*?[")
	if first < 0 {
		return text, text
	}
	return text[:first], text[strings.LastIndexAny(text, "*?]")+1:]
}

// Match reports whether the pattern matches a clean, relative path.
func (p Pattern) Match(file string) bool {
	for i := range p.forms {
		if f := &p.forms[i]; strings.HasPrefix(file, f.head) && strings.HasSuffix(file, f.tail) && match(f.names, file) {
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

func match(names []string, file string) bool {
	if len(names) == 0 {
		return file == ""
	}
	first, rest, _ := strings.Cut(file, "/")
	if names[0] == deep {
		return len(names) == 1 || match(names[1:], file) || file != "" && match(names, rest)
	}
	return file != "" && (len(names) > 1 || rest == "") && matchName(names[0], first) && match(names[1:], rest)
}

// matchName also takes brackets as they stand, since web frameworks call folders "[id]".
func matchName(pattern, name string) bool {
	if pattern == name {
		return true
	}
	matched, _ := path.Match(pattern, name) // Parse has checked the pattern
	return matched
}
