package results

import (
	"cmp"
	"slices"
	"strings"

	"agent-team/internal/lazy"
)

var (
	makeVariable  = lazy.Regexp(`^(?:(?:export|override) +)*([\w.-]+)\s*([:?+!]*)=\s*(.*)`)
	makeCondition = lazy.Regexp(`^(ifn?eq|ifn?def|else|endif)\b`)
	makeError     = lazy.Regexp(`^g?make(\[\d+\])?: \*\*\* (.*)`)
	makeExit      = lazy.Regexp(`\] Error \d\d?$|\] Error 101$`)
)

// makefile is as much of a Makefile as tells which commands a target runs. Every branch of a condition is taken,
// so it may find more commands than make would run.
type makefile struct {
	variables  map[string]string
	needs      map[string][]string
	recipes    map[string][]string
	first      string
	conditions int // How many are open at the present line.
	includes   int
	expanded   int
}

const (
	maxIncludes   = 50
	maxExpansions = 5000
	// someFiles stands for a list of files that exist.
	someFiles = "$files"
)

// make returns the steps of the targets, each after its prerequisites.
func (t *tracer) make(args []string, dir string) []*step {
	m := &makefile{variables: map[string]string{"MAKE": "make"}, needs: map[string][]string{}}
	m.recipes = map[string][]string{}
	names := []string{"GNUmakefile", "makefile", "Makefile"}
	var targets, given []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-C" && i+1 < len(args):
			i++
			dir = t.files.join(dir, args[i])
		case arg == "-f" && i+1 < len(args):
			i++
			names = args[i : i+1]
		case hasPrefix(arg, "-C", "-f", "--directory", "--file", "--makefile"):
			return nil
		case assignment.MatchString(arg):
			given = append(given, arg)
		case !hasPrefix(arg, "-") && !isNumber(arg):
			targets = append(targets, arg)
		}
	}
	m.parse(t.files.text(dir, names...), t.files, dir)
	m.parse(strings.Join(given, "\n"), t.files, dir)
	if len(targets) == 0 {
		targets = []string{cmp.Or(m.variables[".DEFAULT_GOAL"], m.first)}
	}
	var steps []*step
	made := map[string]bool{}
	for _, target := range targets {
		steps = append(steps, t.target(m, target, dir, made)...)
	}
	return steps
}

func (t *tracer) target(m *makefile, name, dir string, made map[string]bool) []*step {
	if made[name] {
		return nil
	}
	made[name] = true
	needs, known := m.needs[name]
	if !known && name != someFiles && t.files.file(t.files.join(dir, name)) == nil {
		return []*step{{words: []string{"make", name}, dir: dir, role: launcher}}
	}
	var steps []*step
	for _, need := range needs {
		steps = append(steps, t.target(m, need, dir, made)...)
	}
	for _, line := range m.recipes[name] {
		line = m.expand(strings.ReplaceAll(line, "$@", name))
		steps = append(steps, t.script(strings.TrimLeft(line, "@+- \t"), dir)...)
	}
	return steps
}

func (m *makefile) parse(text string, files *checkout, dir string) {
	var targets []string
	defining := false // The lines of a define are no rules, and its variable stays unknown.
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\\\n", " "), "\n") {
		statement, _, _ := strings.Cut(strings.TrimSpace(line), "#")
		variable := makeVariable.FindStringSubmatch(statement)
		switch {
		case defining || hasPrefix(line, "define "):
			defining = !hasPrefix(statement, "endef")
		case hasPrefix(line, "\t") && targets != nil:
			for _, target := range targets {
				m.recipes[target] = append(m.recipes[target], line)
			}
		case statement == "":
		case makeCondition.MatchString(statement):
			if hasPrefix(statement, "if") {
				m.conditions++
			} else if hasPrefix(statement, "endif") {
				m.conditions--
			}
		case variable != nil:
			m.assign(variable[1], variable[2], strings.TrimSpace(variable[3]))
			targets = nil
		case hasPrefix(statement, "include ", "-include "):
			for _, name := range strings.Fields(m.expand(statement))[1:] {
				m.includes++
				if m.includes <= maxIncludes {
					m.parse(files.text(dir, name), files, dir)
				}
			}
		default:
			targets = m.rule(statement)
		}
	}
}

func (m *makefile) assign(name, operator, value string) {
	earlier, defined := m.variables[name]
	switch {
	case defined && m.conditions > 0 && operator != "?" && operator != "+":
		// Either value may hold. Both stay as arguments, and neither as a program.
		m.variables[name] = "$$either " + earlier + " " + value
	case operator == "+":
		m.variables[name] += " " + value
	case operator == "!":
		delete(m.variables, name)
	case strings.HasPrefix(operator, ":"):
		m.variables[name] = strings.ReplaceAll(m.expand(value), "$", "$$")
	case operator != "?" || !defined:
		m.variables[name] = value
	}
}

// rule records "TARGETS: PREREQUISITES; RECIPE", and returns the targets.
func (m *makefile) rule(statement string) []string {
	head, recipe, hasRecipe := strings.Cut(statement, ";")
	names, needs, found := strings.Cut(m.expand(head), ":")
	if !found {
		return nil
	}
	needs = strings.ReplaceAll(strings.TrimPrefix(needs, ":"), "|", " ")
	variable := makeVariable.FindStringSubmatch(strings.TrimSpace(needs))
	if variable != nil { // A variable of one target is taken as a variable of all.
		m.assign(variable[1], variable[2], variable[3])
		return nil
	}
	targets := strings.Fields(names)
	for _, target := range targets {
		m.needs[target] = append(m.needs[target], strings.Fields(needs)...)
		if hasRecipe {
			m.recipes[target] = append(m.recipes[target], recipe)
		}
		if m.first == "" && !hasPrefix(target, ".") {
			m.first = target
		}
	}
	return targets
}

// expand replaces variables. A function, or a variable that is not set here, becomes a word that names no program.
func (m *makefile) expand(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		out.WriteString(before)
		if !found || after == "" {
			return out.String()
		}
		size := closing(after)
		value, known := m.variables[strings.Trim(after[:size], "(){}")]
		m.expanded++
		switch {
		case after[0] == '$':
			out.WriteString("$")
		case known && m.expanded < maxExpansions && out.Len()+len(value) < maxText:
			out.WriteString(m.expand(value))
		case hasPrefix(after, "(wildcard ", "(shell find "):
			out.WriteString(someFiles)
		default:
			out.WriteString("$unknown")
		}
		text = after[size:]
	}
}

// makeDoubt looks at make's own errors. With -k or -j several recipes can fail, and make hides their exit status.
func makeDoubt(lines []string) string {
	var levels []string
	for _, line := range lines {
		if !hasPrefix(line, "make", "gmake") {
			continue
		}
		found := makeError.FindStringSubmatch(line)
		switch {
		case found == nil:
		case slices.Contains(levels, found[1]), !makeExit.MatchString(found[2]):
			return "make failed in more than the tests"
		default:
			levels = append(levels, found[1])
		}
	}
	return ""
}
