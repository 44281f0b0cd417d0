package results

import (
	"strings"

	"agent-team/internal/lazy"
)

var (
	testUnitSummary = lazy.Regexp(`^\d+ tests, \d+ assertions, \d+ failures, \d+ errors, \d+ pendings`)
	testUnitFailure = lazy.Regexp(`^(?:Failure|Error): (.+?)\(([\w:]+)\)(?::|$)`)
)

// readTestUnit reads Ruby's test-unit, which prints each failure between two rules as it happens.
func readTestUnit(lines []string) []*suite {
	var suites []*suite
	var failures []Test
	isRule := func(line string) bool { return strings.HasPrefix(line, "==========") }
	begun := false
	for i, line := range lines {
		switch {
		case line == "Started" && i > 0 && strings.HasPrefix(lines[i-1], "Loaded suite "):
			begun = true
		case !begun:
		case isRule(lines[i-1]):
			failure := testUnitFailure.FindStringSubmatch(line)
			if failure != nil {
				text := excerpt(until(lines[i:], isRule))
				failures = append(failures, Test{Name: failure[2] + "#" + failure[1], Status: Failed, Output: text})
			}
		case testUnitSummary.MatchString(line):
			n := counts(line)
			s := &suite{runner: testUnit, tests: failures}
			s.failed, s.skipped = n["failures"]+n["errors"], n["pendings"]+n["omissions"]
			s.passed = max(n["tests"]-s.failed-s.skipped, 0)
			suites = append(suites, s)
			failures, begun = nil, false
		}
	}
	if begun {
		suites = append(suites, cutShort(testUnit, failures))
	}
	return suites
}
