package glob

import (
	"errors"
	"path"
	"slices"
	"strings"

	"agent-team/internal/lazy"

	"github.com/bmatcuk/doublestar/v4"
)

// Limits that bound the work of parsing a pattern.
const (
	maxLength = 4096
	maxForms  = 1024
)

// Parse reads a pattern. The error says what is wrong without repeating it.
func Parse(text string) (Pattern, error) {
	switch {
	case len(text) > maxLength:
		return Pattern{}, errors.New("it is too long")
	case strings.HasPrefix(text, "!"):
		return Pattern{}, errors.New("it cannot exclude files; name those that count")
	}
	choices, err := expand(text)
	if err != nil {
		return Pattern{}, err
	}
	var p Pattern
	for _, choice := range choices {
		if !doublestar.ValidatePattern(choice) {
			return Pattern{}, errors.New(`a bracket is not closed, or it ends in \`)
		}
		if choice != "" && !path.IsAbs(choice) && !slices.Contains(strings.Split(choice, "/"), "..") {
			p.forms = append(p.forms, parseForm(choice))
		}
	}
	if p.forms == nil {
		return p, errors.New("it is not a relative path inside the project")
	}
	return p, nil
}

// Escape returns the pattern for exactly this path.
func Escape(file string) string {
	var pattern strings.Builder
	for i, c := range []byte(file) {
		if strings.IndexByte(`*?[]{}\`, c) >= 0 || i == 0 && c == '!' {
			pattern.WriteByte('\\')
		}
		pattern.WriteByte(c)
	}
	return pattern.String()
}

// expand spells out the braces, innermost first.
func expand(text string) ([]string, error) {
	var done []string
	for todo := []string{text}; len(todo) > 0; todo = todo[1:] {
		next := todo[0]
		before, _, closed := strings.Cut(mask(next), "}")
		start, end := strings.LastIndexByte(before, '{'), len(before)
		switch {
		case closed != (start >= 0):
			return nil, errors.New("its braces do not pair up")
		case len(done)+len(todo) > maxForms:
			return nil, errors.New("its braces hold too many choices")
		case !closed:
			done = append(done, next)
		default:
			for _, choice := range split(next[start+1:end], ",") {
				todo = append(todo, next[:start]+choice+next[end+1:])
			}
		}
	}
	return done, nil
}

var unescapeSlashes = strings.NewReplacer(`\\`, `\\`, `\/`, `/`)

func parseForm(text string) form {
	clean := path.Clean(unescapeSlashes.Replace(text))
	syntax := mask(clean)
	hasExtension := strings.LastIndexByte(path.Base(syntax), '.') > 0
	if strings.HasSuffix(text, "/") || !strings.ContainsAny(syntax, "*?") && !hasExtension {
		clean = path.Join(clean, deep)
	}
	names := slices.CompactFunc(split(clean, "/"), func(a, b string) bool { return a == deep && b == deep })
	head, tail := ends(clean)
	return form{names, strings.TrimSuffix(head, "/"), strings.TrimPrefix(tail, "/")}
}

var escapeOrSet = lazy.Regexp(`\\.|\[[!^]?\]?(\\.|[^\]\\])*\]`)

// mask overwrites each escape and each set in brackets, inside which no character is syntax. Offsets stay the same.
func mask(text string) string {
	if !strings.ContainsAny(text, `\[`) {
		return text
	}
	return escapeOrSet.ReplaceAllStringFunc(text, func(s string) string { return strings.Repeat("_", len(s)) })
}

// split cuts text at each separator that is neither escaped nor in brackets.
func split(text, separator string) []string {
	parts := strings.Split(mask(text), separator)
	start := 0
	for i, part := range parts {
		parts[i] = text[start : start+len(part)]
		start += len(part) + len(separator)
	}
	return parts
}

// wild reports whether text has a character that does not stand for itself in a pattern.
func wild(text string) bool { return strings.ContainsAny(text, `*?[{\`) }

// ends returns the text before the first wildcard or escape, and after the last.
func ends(text string) (head, tail string) {
	first := strings.IndexAny(text, `*?[\`)
	if first < 0 {
		return text, text
	}
	return text[:first], text[strings.LastIndexAny(text, `*?]\`)+1:]
}
