package results

import (
	"slices"
	"strings"

	"agent-team/internal/lazy"
)

var (
	ctestSummary = lazy.Regexp(`^\d+% tests passed(?:, (\d+) tests? failed)? out of \d+`)
	// googleFailure is a failure in the closing list of a GoogleTest program.
	googleFailure = lazy.Regexp(`^\[  FAILED  \] ([^\s,]+\.[^\s,]+)(?:, where .*)?$`)
)

// readCTest also returns the lines that are not CTest's.
func readCTest(lines []string) (suites []*suite, rest []string) {
	if !anyLine(lines, "Test project ") {
		return nil, lines
	}
	for i := 0; i < len(lines); i++ {
		if !strings.HasPrefix(lines[i], "Test project ") {
			rest = append(rest, lines[i])
			continue
		}
		body := until(lines[i:], endsCTest)
		i += len(body)
		summary := ""
		if i < len(lines) {
			summary = lines[i]
		}
		suites = append(suites, ctestSuite(body, summary))
	}
	return suites, rest
}

func endsCTest(line string) bool {
	return line == "No tests were found!!!" ||
		strings.Contains(line, "% tests passed") && ctestSummary.MatchString(line)
}

// ctestResult reads "2/5 Test #2: NAME .....***Failed  0.01 sec". The total is 0 for any other line.
func ctestResult(line string) (name, result string, total int) {
	position, rest, found := strings.Cut(line, " Test ")
	if !found {
		return "", "", 0
	}
	done, all, _ := strings.Cut(strings.TrimSpace(position), "/")
	_, rest, _ = strings.Cut(rest, ": ")
	at := strings.Index(rest, ".***")
	if at < 0 {
		at = strings.LastIndex(rest, ".   Passed")
	}
	if at < 0 || !isNumber(done) {
		return "", "", 0
	}
	name = strings.TrimSuffix(strings.TrimRight(rest[:at], "."), " ")
	return name, strings.TrimLeft(rest[at:], ".* "), number(all)
}

func endsCTestText(line string) bool {
	_, _, total := ctestResult(line)
	return total > 0 || strings.HasPrefix(line, "    ") && hasPrefix(strings.TrimSpace(line), "Start ")
}

func ctestSuite(lines []string, summary string) *suite {
	s := &suite{runner: ctest}
	var inner []Test
	planned := 0
	for i, line := range lines {
		name, result, total := ctestResult(line)
		if total == 0 {
			continue
		}
		planned = total
		test := Test{Name: name, Status: Failed}
		switch {
		case hasPrefix(result, "Passed"):
			test.Status = Passed
		case hasPrefix(result, "Skipped", "Not Run (Disabled)"):
			test.Status = Skipped
		case hasPrefix(result, "Not Run"):
			s.doubt("could not run %s", name)
		case !hasPrefix(result, "Failed"):
			s.doubt("has a test that crashed or timed out: %s", name)
		}
		if test.Status == Failed {
			text := until(lines[i+1:], endsCTestText)
			test.Output = excerpt(text)
			inner = append(inner, s.innerFailures(test, text)...)
		}
		s.tests = append(s.tests, test)
	}
	failed := ctestSummary.FindStringSubmatch(summary)
	switch {
	case summary == "":
		s.doubt(noEnd)
	case len(s.tests) < planned:
		s.doubt(stoppedEarly)
	case failed != nil && number(failed[1]) != s.named(Failed):
		s.doubt("has failures that are not named")
	}
	s.tests = append(s.tests, inner...)
	s.countNamed()
	return s
}

// innerFailures returns the failures inside a test that is a whole test program, so that an old one hides no new one.
func (s *suite) innerFailures(outer Test, text []string) []Test {
	var failures []Test
	for _, line := range text {
		found := googleFailure.FindStringSubmatch(line)
		if found != nil && found[1] != outer.Name {
			failures = append(failures, Test{Name: found[1], Status: Failed, Output: outer.Output})
		}
	}
	if anyLine(text, "[ RUN      ] ") && !anyLine(text, "[  PASSED  ] ") {
		s.doubt("has a test that crashed or timed out: %s", outer.Name)
	}
	for _, read := range consoleReaders {
		for _, program := range read(text) {
			if program.unfinished != "" || program.named(Failed) != program.failed {
				s.doubt("has a test whose own runner did not finish: %s", outer.Name)
			}
			failures = append(failures, program.tests...)
		}
	}
	failures = slices.DeleteFunc(failures, func(test Test) bool { return test.Status != Failed })
	for i := range failures {
		failures[i].Name = outer.Name + separator + failures[i].Name
	}
	return failures
}
