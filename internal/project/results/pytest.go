package results

import (
	"slices"
	"strings"

	"agent-team/internal/lazy"
)

var (
	pytestSummary = lazy.Regexp(`^(?:=+ )?(no tests ran|\d+ (?:failed|passed|skipped|deselected|` +
		`xfailed|xpassed|warnings?|errors?|subtests \w+)(?:, \d+ [a-z ]+)*` +
		`) in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$`)
	pytestSubtest = lazy.Regexp(`^SUBFAIL(?:ED)?([(\[].*?[)\]]) (\S+::.*)`)
	pytestWords   = map[string]Status{
		"PASSED": Passed, "XPASS": Passed, "XFAIL": Skipped, "FAILED": Failed, "ERROR": Failed,
	}
)

// banner returns the title in a line such as "=== title ===".
func banner(line, sign string) string {
	if !strings.HasPrefix(line, sign) || !strings.HasSuffix(line, sign) {
		return ""
	}
	title := strings.Trim(line, sign)
	if !strings.HasPrefix(title, " ") || strings.Trim(title, sign+" ") == "" {
		return ""
	}
	return strings.TrimSpace(title)
}

func readPytest(lines []string) []*suite {
	var suites []*suite
	start, begun, listed := 0, false, false
	for i, line := range lines {
		switch banner(line, "=") {
		case "test session starts":
			if begun {
				suites = append(suites, cutShort(pytest, nil))
			}
			start, begun = i, true
		case "short test summary info":
			listed = true
		}
		if line == "" || !strings.Contains("=123456789n", line[:1]) || !strings.Contains(line, " in ") {
			continue
		}
		summary := pytestSummary.FindStringSubmatch(line)
		if summary == nil {
			continue
		}
		// The notice of pytest.exit follows the summary.
		s := pytestSuite(lines[start:min(i+2, len(lines))])
		n := counts(summary[1])
		s.passed, s.skipped = n["passed"]+n["xpassed"], n["skipped"]+n["xfailed"]
		s.failed = n["failed"] + n["error"] + n["errors"]
		suites = append(suites, s)
		start, begun, listed = i+1, false, false
	}
	checkAfter(suites, lines[start:])
	switch {
	case begun:
		suites = append(suites, cutShort(pytest, pytestSuite(lines[start:]).tests))
	case listed: // With -qq there is neither a heading nor a summary.
		s := pytestSuite(lines[start:])
		s.countNamed()
		s.partial = s.passed == 0
		suites = append(suites, s)
	}
	return suites
}

// pytestSuite reads the tests from the short summary, and their text from the sections before it.
func pytestSuite(lines []string) *suite {
	s := &suite{runner: pytest}
	texts := map[string][]string{}
	section := ""
	for i, line := range lines {
		title := banner(line, "_")
		switch {
		case banner(line, "=") != "":
			section = banner(line, "=")
		case strings.HasPrefix(title, "ERROR collecting"):
			s.doubt("has tests that could not be collected")
		case title != "":
			for _, phase := range []string{"ERROR at setup of ", "ERROR at teardown of "} {
				title = strings.TrimPrefix(title, phase)
			}
			texts[title] = append(texts[title], excerpt(until(lines[i+1:], endsPytestText)))
		case strings.HasPrefix(line, "!!!") && banner(line, "!") != "":
			s.doubt(stoppedEarly)
		case hasPrefix(line, "INTERNALERROR>", "replacing crashed worker", "worker 'gw"):
			s.doubt("crashed")
		case section == "short test summary info":
			s.addPytestLine(line, texts)
		}
	}
	return s
}

func endsPytestText(line string) bool { return banner(line, "_") != "" || banner(line, "=") != "" }

func (s *suite) addPytestLine(line string, texts map[string][]string) {
	word, rest, _ := strings.Cut(line, " ")
	status, parameters := pytestWords[word], ""
	if strings.HasPrefix(word, "SUBFAIL") {
		subtest := pytestSubtest.FindStringSubmatch(line)
		if subtest != nil {
			status, parameters, rest = Failed, " "+subtest[1], subtest[2]
		}
	}
	if status == "" {
		return
	}
	id := rest
	if word != "PASSED" {
		id = pytestID(rest)
	}
	file, inFile, isTest := strings.Cut(id, "::")
	test := Test{Name: id + parameters, File: file, Status: status}
	if word == "ERROR" && !isTest {
		s.doubt("has tests that could not be collected")
	}
	if status == Failed {
		function, _, _ := strings.Cut(inFile, "[")
		title := strings.ReplaceAll(function, "::", ".") + inFile[len(function):] + parameters
		test.Output = excerpt([]string{line})
		if len(texts[title]) > 0 {
			test.Output, texts[title] = texts[title][0], texts[title][1:]
		}
	}
	s.tests = append(s.tests, test)
}

// pytestID cuts the message from "ID - MESSAGE". The parameters of an id, in brackets, may hold any text.
func pytestID(text string) string {
	id, _, _ := strings.Cut(text, " - ")
	_, inFile, _ := strings.Cut(id, "::")
	if !strings.Contains(inFile, "[") {
		return id
	}
	var ends []string
	for at := range len(text) {
		if text[at] == ']' && (at == len(text)-1 || strings.HasPrefix(text[at+1:], " - ")) {
			ends = append(ends, text[:at+1])
		}
	}
	balanced := slices.IndexFunc(ends, func(id string) bool { return strings.Count(id, "[") == strings.Count(id, "]") })
	if len(ends) == 0 {
		return id
	}
	return ends[max(balanced, 0)]
}
