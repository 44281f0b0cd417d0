package toolchain

import (
	"maps"
	"slices"
	"strings"
)

const justfileNames = "justfile Justfile .justfile"

type justfile struct {
	names     []string // in the order of the file
	rules     map[string]*makeRule
	variables map[string]string // also the defaults of parameters
}

func parseJustfile(text string) justfile {
	j := justfile{rules: map[string]*makeRule{}, variables: map[string]string{}}
	open := &makeRule{}
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\\\n", " "), "\n") {
		head, rest, hasColon := strings.Cut(line, ":")
		words := strings.Fields(head)
		switch {
		case strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t"):
			open.lines = append(open.lines, strings.TrimSpace(line))
		case !hasColon || len(words) == 0 || strings.ContainsAny(line[:1], "#["):
		case strings.HasPrefix(rest, "=") && words[0] == "alias":
			j.rules[words[len(words)-1]] = &makeRule{needs: rest[1:]}
		case strings.HasPrefix(rest, "="):
			j.variables[words[len(words)-1]] = justValue(rest[1:])
		default:
			name := strings.TrimPrefix(words[0], "@")
			needs, _, _ := strings.Cut(rest, "#")
			open = &makeRule{needs: needs}
			j.rules[name], j.names = open, append(j.names, name)
			for _, parameter := range words[1:] {
				key, value, hasDefault := strings.Cut(parameter, "=")
				if hasDefault || strings.HasPrefix(key, "*") {
					j.variables[name+" "+strings.TrimLeft(key, "*+$")] = strings.Trim(value, `"'`)
				}
			}
		}
	}
	return j
}

// justValue knows only a text in quotes.
func justValue(expression string) string {
	expression = strings.TrimSpace(expression)
	value := strings.Trim(expression, `"'`)
	if len(value) != len(expression)-2 || strings.Contains(value, expression[:1]) {
		return unknownValue
	}
	return value
}

// fillIn replaces each part of the text that lies between the marks.
func fillIn(text, open, end string, value func(inside string) string) string {
	before, after, _ := strings.Cut(text, open)
	inside, rest, found := strings.Cut(after, end)
	if !found {
		return text
	}
	return before + value(strings.TrimSpace(inside)) + fillIn(rest, open, end, value)
}

func (j justfile) commands(name, given string) (lines []string) {
	for need := range strings.FieldsSeq(strings.NewReplacer("(", " ", ")", " ").Replace(j.rules[name].needs)) {
		if j.rules[need] != nil {
			lines = append(lines, "just "+quote(need))
		}
	}
	value := func(key string) string {
		byDefault, isParameter := j.variables[name+" "+key]
		global, isGlobal := j.variables[key]
		switch {
		case given != "" && (isParameter || !isGlobal):
			return given
		case isParameter:
			return byDefault
		case isGlobal:
			return global
		default:
			return unknownValue
		}
	}
	body := j.rules[name].lines
	if len(body) > 0 && strings.HasPrefix(body[0], "#!") {
		return append(lines, fillIn(strings.Join(body, "\n"), "{{", "}}", value))
	}
	for _, line := range body {
		lines = append(lines, withoutMarks(fillIn(line, "{{", "}}", value)))
	}
	return lines
}

func (b *cookbook) followJust(c call) (found []*recipe) {
	from, text := b.first(c.dir, justfileNames)
	j := parseJustfile(text)
	known := slices.Collect(maps.Keys(j.rules))
	var names []string
	var given []arg
	for _, a := range c.args[1:] {
		if slices.Contains(known, a.text) {
			names = append(names, a.text)
		} else if len(names) > 0 {
			given = append(given, a)
		}
	}
	if len(c.args) == 1 {
		names = j.names[:min(1, len(j.names))]
	}
	for _, name := range names {
		command := join("just", name, written(given))
		head := recipe{kind: justRecipe, name: name, from: from, dir: c.dir, command: command}
		found = append(found, b.fill(head, nil, j.commands(name, written(given))...))
	}
	return found
}
