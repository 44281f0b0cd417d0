package plan

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"agent-team/internal/lazy"

	"github.com/tailscale/hujson"
)

// span is a stretch of the text that looks like a JSON object.
type span struct {
	start, end int
	depth      int
	ownLine    bool // it starts a line, so it is no example inside a sentence
}

var (
	// A brace that a key or a comment follows; other braces belong to prose.
	opensObject = lazy.Regexp(`^\{\s*(["'/}]|\w+\s*:)`)
	// More keys after the closing brace mean that it came too early.
	moreKeys = lazy.Regexp(`^[\s\]}]*,\s*"\w+"\s*:`)
)

var errNoObject = errors.New(
	`there is no JSON object; write the plan as {"subtasks": [{"id": …, "goal": …, "acceptance": […]}]}`)

// extract finds the one plan in text. It never picks between two, since running the wrong one costs more than asking.
func extract(text string) (hujson.Value, error) {
	objects := spans(text)
	if len(objects) == 0 {
		return hujson.Value{}, errNoObject
	}
	isPlan := func(s span) bool { return strings.Contains(text[s.start:s.end], `"subtasks"`) }
	plans := prefer(slices.Clone(objects), isPlan)
	plans = prefer(plans, func(s span) bool { return s.ownLine })
	first, err := plans[0].parse(text)
	if err != nil || !isPlan(plans[0]) {
		return first, err
	}
	for _, s := range objects {
		if s.start > plans[0].start && !isPlan(s) && holdsSubtask(text[s.start:s.end]) {
			return first, fmt.Errorf(`a subtask at line %d is outside the plan; move it into "subtasks"`, s.line(text))
		}
	}
	first.Minimize()
	packed := first.String()
	for _, s := range plans[1:] {
		other, err := s.parse(text)
		if err != nil {
			return other, err
		}
		other.Minimize()
		if other.String() != packed {
			return other, fmt.Errorf("there are two different plans, at line %d and line %d; give only one",
				plans[0].line(text), s.line(text))
		}
	}
	return first, nil
}

// holdsSubtask reports whether JSON text has the keys that mark a subtask.
func holdsSubtask(text string) bool {
	return strings.Contains(text, `"id"`) && strings.Contains(text, `"goal"`)
}

// prefer narrows all to the wanted spans, unless there are none.
func prefer(all []span, want func(span) bool) []span {
	if !slices.ContainsFunc(all, want) {
		return all
	}
	return slices.DeleteFunc(all, func(s span) bool { return !want(s) })
}

func (s span) line(text string) int { return 1 + strings.Count(text[:s.start], "\n") }

func (s span) parse(text string) (hujson.Value, error) {
	if s.depth > MaxDepth {
		return hujson.Value{}, fmt.Errorf("the JSON at line %d is nested more than %d deep", s.line(text), MaxDepth)
	}
	value, err := hujson.Parse([]byte(text[s.start:s.end]))
	if err == nil {
		return value, nil
	}
	// Blanks in place of the prose make the line and column those of the whole text.
	blanks := strings.Map(func(r rune) rune {
		if r == '\n' {
			return r
		}
		return ' '
	}, text[:s.start])
	_, err = hujson.Parse([]byte(blanks + text[s.start:s.end]))
	return value, fmt.Errorf("invalid JSON at %s", strings.NewReplacer(
		"hujson: ", "",
		"parsing string: unexpected EOF",
		`a string is not closed on its line (write a line break as \n and a quote as \")`,
		"unexpected EOF", "the JSON ends before all its brackets are closed",
		"after top-level value", "after the end of the plan; is there a ] or } too many before it?",
		"invalid literal", "not a valid string (mind backslashes and tabs), number, true, false or null",
	).Replace(err.Error()))
}

func spans(text string) []span {
	var found []span
	ownLine := true
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n':
			ownLine = true
		case c == ' ' || c == '\t':
		case c == '/' && ownLine:
			i = skipComment(text, i)
		case c == '{' && opensObject.MatchString(text[i:]):
			s := measure(text, i)
			s.ownLine = ownLine
			found = append(found, s)
			i, ownLine = s.end-1, false
		default:
			ownLine = false
		}
	}
	return found
}

// measure follows the object that opens at start to its end, or to where it cannot be JSON any more.
func measure(text string, start int) span {
	s := span{start: start, end: len(text)}
	depth, inString := 0, false
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case inString && (c == '\n' || c == '\r'), !inString && c == '`':
			s.end = i
			return s
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '/':
			i = skipComment(text, i)
		case c == '{' || c == '[':
			depth++
			s.depth = max(s.depth, depth)
		case c == '}' || c == ']':
			depth--
			if depth == 0 {
				s.end = i + 1 + len(moreKeys.FindString(text[i+1:]))
				return s
			}
		}
	}
	return s
}

// skipComment returns the index of the last byte of the comment at i, or i when there is none.
func skipComment(text string, i int) int {
	var closer string
	switch {
	case strings.HasPrefix(text[i:], "//"):
		closer = "\n"
	case strings.HasPrefix(text[i:], "/*"):
		closer = "*/"
	default:
		return i
	}
	n := strings.Index(text[i+2:], closer)
	if n < 0 {
		return len(text) - 1
	}
	return i + 2 + n + len(closer) - 1
}

// escapeBreaks writes the line breaks and tabs inside the strings of text's objects as JSON wants them.
func escapeBreaks(text string) string {
	var out strings.Builder
	depth, inString := 0, false
	for i := 0; i < len(text); i++ {
		from := i
		switch c := text[i]; {
		case inString && c == '\r':
			continue
		case inString && (c == '\n' || c == '\t'):
			out.WriteString(strings.Trim(strconv.Quote(string(c)), `"`))
			continue
		case inString && c == '\\':
			i = min(i+1, len(text)-1)
		case depth > 0 && c == '"':
			inString = !inString
		case inString:
		case depth > 0 && c == '/':
			i = skipComment(text, i)
		case c == '{' && (depth > 0 || opensObject.MatchString(text[i:])):
			depth++
		case c == '}' && depth > 0:
			depth--
		}
		out.WriteString(text[from : i+1])
	}
	return out.String()
}
