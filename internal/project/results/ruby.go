package results

import (
	"strings"

	"agent-team/internal/lazy"
)

var (
	rspecSummary    = lazy.Regexp(`^\d+ examples?, \d+ failures?`)
	rspecRerun      = lazy.Regexp(`^rspec '?(?:\./)?(.+?)(?::\d+|\[[\d:]+\])'? # (.*)`)
	minitestSummary = lazy.Regexp(`^\d+ (runs|tests), \d+ assertions, \d+ failures, \d+ errors, \d+ skips`)
	minitestMarks   = map[string]Status{".": Passed, "S": Skipped, "F": Failed, "E": Failed}
)

func readRSpec(lines []string) []*suite {
	var suites []*suite
	start := 0
	for i, line := range lines {
		if !isRSpecSummary(line) {
			continue
		}
		n := counts(line)
		examples := n["example"] + n["examples"]
		s := &suite{runner: rspec, failed: n["failure"] + n["failures"], skipped: n["pending"]}
		s.passed = max(examples-s.failed-s.skipped, 0)
		if strings.Contains(line, "outside of examples") {
			s.doubt(outsideTests)
		}
		// An example that calls exit ends the run. It is counted, and has no mark in the line of progress.
		if s.failed > 0 && rspecMarks(lines[start:i]) == examples-1 {
			s.doubt(stoppedEarly)
		}
		texts := rspecTexts(lines[start:i])
		for _, line := range until(lines[i+1:], isRSpecSummary) {
			rerun := rspecRerun.FindStringSubmatch(line)
			if rerun == nil {
				continue
			}
			test := Test{Name: rerun[1] + " " + rerun[2], File: rerun[1], Status: Failed}
			if len(s.tests) < len(texts) {
				test.Output = texts[len(s.tests)]
			}
			s.tests = append(s.tests, test)
		}
		suites = append(suites, s)
		start = i
	}
	return suites
}

func isRSpecSummary(line string) bool {
	return strings.Contains(line, " failure") && rspecSummary.MatchString(line)
}

// rspecMarks returns the length of the line of progress, or -1 if there is none.
func rspecMarks(lines []string) int {
	for _, line := range lines {
		if line != "" && strings.Trim(line, ".F*") == "" {
			return len(line)
		}
	}
	return -1
}

// rspecTexts returns the text of each failure, in the order of the closing list.
func rspecTexts(lines []string) []string {
	var texts []string
	failures := false
	for i, line := range lines {
		failures = failures || line == "Failures:"
		_, found := numbered(line)
		if failures && found && !strings.HasPrefix(line, "   ") {
			text := until(lines[i+1:], func(line string) bool { return line != "" && !strings.HasPrefix(line, "   ") })
			texts = append(texts, excerpt(text))
		}
	}
	return texts
}

func readMinitest(lines []string) []*suite {
	var suites []*suite
	start, begun := 0, false
	for i, line := range lines {
		begun = begun || line == "# Running:"
		if !strings.Contains(line, " assertions, ") || !minitestSummary.MatchString(line) {
			continue
		}
		n := counts(line)
		s := &suite{runner: minitest, failed: n["failures"] + n["errors"], skipped: n["skips"]}
		s.passed = max(n["runs"]+n["tests"]-s.failed-s.skipped, 0)
		s.addMinitests(lines[start:i])
		suites = append(suites, s)
		start, begun = i, false
	}
	if begun {
		suites = append(suites, cutShort(minitest, nil))
	}
	return suites
}

// minitestHeading returns the word above a result. Rails prints it without a number.
func minitestHeading(line string) string {
	text, found := numbered(line)
	if !found {
		text = line
	}
	if text == "Failure:" || text == "Error:" || text == "Skipped:" {
		return text
	}
	return ""
}

func (s *suite) addMinitests(lines []string) {
	var list []Test
	for i, line := range lines {
		name, result, isListed := strings.Cut(line, " = ")
		_, mark, _ := strings.Cut(result, " s = ")
		switch {
		case isListed && minitestMarks[mark] != "":
			list = append(list, Test{Name: name, Status: minitestMarks[mark]})
		case strings.Contains(line, "Interrupted. Exiting"):
			s.doubt(stoppedEarly)
		case i > 0 && hasPrefix(minitestHeading(lines[i-1]), "Failure", "Error") && strings.Contains(line, "#"):
			test := Test{Name: strings.TrimSuffix(line, ":"), Status: Failed}
			at := strings.LastIndex(line, " [")
			if at >= 0 && strings.HasSuffix(line, "]:") {
				test.Name = line[:at]
				test.File, _, _ = strings.Cut(line[at+len(" ["):], ":")
			}
			test.Output = excerpt(until(lines[i+1:], func(line string) bool { return minitestHeading(line) != "" }))
			s.tests = append(s.tests, test)
		}
	}
	s.useList(list)
}
