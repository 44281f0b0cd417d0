package results

import (
	"strings"

	"agent-team/internal/lazy"
)

var (
	mochaPassing = lazy.Regexp(`^  \d+ passing \(\d+\w+\)$`)
	mochaHook    = lazy.Regexp(`"(before|after) (all|each)" hook`)
	mochaMarks   = map[string]Status{"✔": Passed, "✓": Passed, "-": Skipped}
)

func isMochaSummary(line string) bool {
	return strings.HasPrefix(line, "  ") && strings.Contains(line, " passing (") && mochaPassing.MatchString(line)
}

func readMocha(lines []string) []*suite {
	var suites []*suite
	start := 0
	for i, line := range lines {
		if !isMochaSummary(line) {
			continue
		}
		summary := until(lines[i:min(i+3, len(lines))], func(line string) bool { return line == "" })
		n := counts(strings.Join(summary, " "))
		s := &suite{runner: mocha, passed: n["passing"], failed: n["failing"], skipped: n["pending"]}
		s.addMochaFailures(until(lines[i+1:], isMochaSummary))
		s.useList(mochaList(lines[start:i]))
		suites = append(suites, s)
		start = i + 1
	}
	checkAfter(suites, lines[start:])
	return suites
}

// addMochaFailures reads the numbered failures after the summary. Each group of a name has its own line, indented
// further than the one before, and the name ends with a colon.
func (s *suite) addMochaFailures(lines []string) {
	for i, line := range lines {
		title, found := numbered(line)
		if !found || len(s.tests) == s.failed || !strings.HasPrefix(line, "  ") || line[2] == ' ' {
			continue
		}
		titles := []string{title}
		for _, next := range lines[i+1:] {
			indent, text := indented(next)
			if indent != 5+2*len(titles) {
				break
			}
			titles = append(titles, text)
		}
		name, whole := strings.CutSuffix(strings.Join(titles, separator), ":")
		if !whole {
			continue
		}
		text := until(lines[i+len(titles):], func(line string) bool {
			indent, _ := indented(line)
			_, isNext := numbered(line)
			return isNext && indent == 2
		})
		s.tests = append(s.tests, Test{Name: name, Status: Failed, Output: excerpt(text)})
		switch {
		case mochaHook.MatchString(name):
			s.doubt(hookFailed)
		case strings.Contains(name, "Uncaught error outside test suite"):
			s.doubt(outsideTests)
		}
	}
}

// mochaList reads the default reporter's list of tests. It returns nil when what a test printed looks like a group.
func mochaList(lines []string) []Test {
	var list []Test
	var groups outline
	printed := false
	for _, line := range lines {
		indent, text := indented(line)
		mark, title, _ := strings.Cut(text, " ")
		status := mochaMarks[mark]
		_, failed := numbered(line)
		if failed {
			status = Failed
		}
		switch {
		case text == "":
			printed = false
		case indent == 0 || indent%2 == 1:
			printed = true
		case status != "":
			list = append(list, Test{Name: groups.name(indent/2-1, untimed(title, " (")), Status: status})
			printed = false
		case printed && len(list)+len(groups) > 0:
			return nil
		default:
			groups.open(indent/2-1, text)
		}
	}
	return list
}
