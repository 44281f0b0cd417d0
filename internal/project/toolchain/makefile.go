package toolchain

import (
	"maps"
	"path"
	"slices"
	"strings"
)

const makefileNames = "GNUmakefile makefile Makefile"

// makefile holds the rules and variables of a Makefile, on every side of its conditions.
type makefile struct {
	file      string
	targets   []string // in the order of the file
	rules     map[string]*makeRule
	variables map[string]string
}

type makeRule struct {
	needs string
	lines []string
}

// makefile reads the first of the files, and those that it includes. With none, it has no rules.
func (b *cookbook) makefile(dir, names string) *makefile {
	file, text := b.first(dir, names)
	if b.makefiles[file] != nil {
		return b.makefiles[file]
	}
	m := &makefile{file: file, rules: map[string]*makeRule{}, variables: map[string]string{
		"MAKE": "make", "CURDIR": ".", "PWD": ".", "CC": "cc", "CXX": "c++", "RM": "rm -f", "AR": "ar",
	}}
	b.makefiles[file] = m
	included := map[string]bool{file: true}
	var include func(names string)
	include = func(names string) {
		for name := range strings.FieldsSeq(names) {
			other, text := b.first(dir, name)
			if !included[other] {
				included[other] = true
				m.parse(text, include)
			}
		}
	}
	m.parse(text, include)
	return m
}

func (m *makefile) parse(text string, include func(names string)) {
	var open []*makeRule
	defining := ""
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\\\n", " "), "\n") {
		statement, _, _ := strings.Cut(strings.TrimSpace(line), "#")
		keyword, rest, _ := strings.Cut(statement, " ")
		switch {
		case defining != "" && keyword == "endef":
			defining = ""
		case defining != "":
			m.variables[defining] += strings.TrimLeft(line, "\t @") + "\n"
		case strings.HasPrefix(line, "\t") && len(open) > 0:
			for _, rule := range open {
				rule.lines = append(rule.lines, line)
			}
		case statement == "" || isOneOf(keyword, "ifeq ifneq ifdef ifndef else endif"):
		case keyword == "define":
			defining = strings.Trim(rest, " :=")
		case isOneOf(keyword, "include -include sinclude"):
			include(m.expand(rest, 0))
		case isOneOf(keyword, "export override"):
			open = m.declare(rest)
		default:
			open = m.declare(statement)
		}
	}
}

// declare takes a variable or the head of a rule. It returns the rules that the next lines belong to.
func (m *makefile) declare(statement string) (open []*makeRule) {
	at := strings.IndexAny(statement, ":=")
	if at < 0 {
		return nil
	}
	left, right := statement[:at], strings.TrimLeft(statement[at:], ":")
	value, isVariable := strings.CutPrefix(right, "=")
	if isVariable {
		name, value := strings.TrimRight(left, " \t?+!"), strings.TrimSpace(value)
		_, isSet := m.variables[name]
		switch {
		case strings.HasSuffix(left, "+"):
			m.variables[name] += " " + value
		case strings.HasSuffix(left, "!"):
			m.variables[name] = "$(shell " + value + ")"
		case !strings.HasSuffix(left, "?") || !isSet:
			m.variables[name] = value
		}
		return nil
	}
	needs, line, _ := strings.Cut(right, ";")
	if strings.Contains(needs, "=") { // a variable for this target alone
		needs = ""
	}
	for target := range strings.FieldsSeq(m.expand(left, 0)) {
		if m.rules[target] == nil {
			m.rules[target], m.targets = &makeRule{}, append(m.targets, target)
		}
		rule := m.rules[target]
		rule.needs, rule.lines = rule.needs+" "+needs, append(rule.lines, line)
		open = append(open, rule)
	}
	return open
}

// maxNesting ends a variable that holds itself.
const maxNesting = 6

// expand turns a text of Make's into one of the shell's.
func (m *makefile) expand(text string, depth int) string {
	if depth > maxNesting {
		return unknownValue
	}
	var result strings.Builder
	for {
		before, after, _ := strings.Cut(text, "$")
		result.WriteString(before)
		if after == "" {
			return result.String()
		}
		end := closing(after)
		switch {
		case after[0] == '$':
			result.WriteString("$")
		case end == 0:
			result.WriteString(unknownValue)
		default:
			result.WriteString(m.reference(after[1:end], depth+1))
		}
		text = after[end+1:]
	}
}

// closing returns the position of the bracket that closes the first character of the text, or 0.
func closing(text string) int {
	open := 0
	for i, r := range text {
		switch r {
		case '(', '{':
			open++
		case ')', '}':
			open--
		}
		if open <= 0 {
			return i
		}
	}
	return 0
}

func (m *makefile) reference(inside string, depth int) string {
	name, rest, isFunction := strings.Cut(inside, " ")
	switch {
	case !isFunction && !strings.ContainsAny(name, "$:"):
		return m.expand(m.variables[name], depth)
	case name == "shell":
		return "$(" + m.expand(rest, depth) + ")"
	case name == "wildcard" || name == "strip":
		return m.expand(rest, depth)
	case name == "call":
		called, _, _ := strings.Cut(rest, ",")
		return strings.ReplaceAll(m.expand(m.variables[called], depth), "\n", " "+unknownValue+"\n")
	case isOneOf(name, "info warning error"):
		return ""
	default:
		return unknownValue
	}
}

// needs lists the targets that Make makes before this one.
func (m *makefile) needs(target string) []string {
	hasNoRule := func(name string) bool { return m.rule(name) == nil }
	return slices.DeleteFunc(strings.Fields(m.expand(m.rule(target).needs, 0)), hasNoRule)
}

// rule returns the target's own rule, or one with a pattern such as lint-%, or nil.
func (m *makefile) rule(target string) *makeRule {
	if m.rules[target] != nil {
		return m.rules[target]
	}
	for _, pattern := range m.targets {
		start, end, isPattern := strings.Cut(pattern, "%")
		if isPattern && start != "" && strings.HasPrefix(target, start) && strings.HasSuffix(target, end) {
			return m.rules[pattern]
		}
	}
	return nil
}

func (b *cookbook) followMake(c call) (found []*recipe) {
	names := c.value("-f --file")
	if names == "" {
		names = makefileNames
	}
	dir := path.Join(c.dir, c.value("-C --directory"))
	m := *b.makefile(dir, names)
	m.variables = maps.Clone(m.variables)
	var targets, settings []string
	for _, operand := range c.operands() {
		name, value, isSetting := strings.Cut(operand, "=")
		if isSetting {
			m.variables[name], settings = value, append(settings, operand)
		} else if m.rule(operand) != nil && operand != c.value("-C --directory") {
			targets = append(targets, operand)
		}
	}
	if len(c.operands()) == len(settings) || len(targets) == 0 && c.hasFlag("-C -f -j") {
		targets = m.defaultTarget()
	}
	start := "make"
	if names != makefileNames {
		start += " -f " + quote(names)
	}
	for _, target := range targets {
		command := join(start, quote(target), quoteAll(settings))
		head := recipe{kind: makeTarget, name: target, from: m.file, dir: dir, command: command}
		var lines []string
		for _, need := range m.needs(target) {
			lines = append(lines, join(start, quote(need), quoteAll(settings)))
		}
		found = append(found, b.fill(head, nil, append(lines, m.commands(target)...)...))
	}
	return found
}

func (m *makefile) defaultTarget() []string {
	for _, target := range append([]string{m.variables[".DEFAULT_GOAL"]}, m.targets...) {
		if m.rules[target] != nil && !strings.HasPrefix(target, ".") && !strings.Contains(target, "%") {
			return []string{target}
		}
	}
	return nil
}

func (m *makefile) commands(target string) (lines []string) {
	for _, line := range m.rule(target).lines {
		lines = append(lines, withoutMarks(m.expand(line, 0)))
	}
	return lines
}

// withoutMarks takes a line of Make's or just's, where "@" hides it and "-" lets it fail.
func withoutMarks(line string) string {
	command := strings.TrimLeft(line, " \t@+-")
	if command != "" && strings.Contains(strings.TrimSuffix(line, command), "-") {
		return "{ " + command + "\n} || true"
	}
	return command
}
