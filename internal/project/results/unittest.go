package results

import (
	"strings"

	"agent-team/internal/lazy"
)

var (
	unittestRan     = lazy.Regexp(`^Ran (\d+) tests? in [\d.]+s$`)
	unittestVerdict = lazy.Regexp(`^(?:OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$`)
	djangoFound     = lazy.Regexp(`^Found (\d+) test\(s\)\.$`)
	unittestHeading = strings.Repeat("=", 70)
)

// readUnittest reads unittest, and Django, which is built on it.
func readUnittest(lines []string) []*suite {
	var suites []*suite
	var ran, found []int
	start := 0
	for i, line := range lines {
		if !hasPrefix(line, "Ran ", "Found ") {
			continue
		}
		total := djangoFound.FindStringSubmatch(line)
		if total != nil {
			found = append(found, number(total[1]))
		}
		total = unittestRan.FindStringSubmatch(line)
		if total == nil || i+2 >= len(lines) {
			continue
		}
		verdict := unittestVerdict.FindStringSubmatch(lines[i+2])
		if verdict != nil {
			suites = append(suites, unittestSuite(lines[start:i], number(total[1]), verdict[1]))
			ran = append(ran, number(total[1]))
			start = i
		}
	}
	checkAfter(suites, lines[start:])
	// Django's count is buffered, so it may come before or after the results.
	for i, s := range suites {
		if len(found) == len(suites) && ran[i]+s.skipped < found[i] {
			s.doubt(stoppedEarly)
		}
	}
	return suites
}

func unittestSuite(lines []string, ran int, verdict string) *suite {
	s := &suite{runner: unittest}
	n := map[string]int{}
	for part := range strings.SplitSeq(verdict, ", ") {
		word, count, _ := strings.Cut(part, "=")
		n[word] = number(count)
	}
	s.failed = n["failures"] + n["errors"] + n["unexpected successes"]
	s.skipped = n["skipped"] + n["expected failures"]

	failing := map[string]bool{} // A test fails once for each of its subtests.
	headed := false
	for i, line := range lines {
		kind, title, _ := strings.Cut(line, ": ")
		// Unexpected successes share one heading.
		headed = i > 0 && lines[i-1] == unittestHeading || headed && kind == "UNEXPECTED SUCCESS"
		if !headed || kind != "FAIL" && kind != "ERROR" && kind != "UNEXPECTED SUCCESS" {
			continue
		}
		test, parameters := unittestTest(title)
		failing[test.Name] = true
		test.Name += parameters
		test.Status = Failed
		test.Output = excerpt(until(lines[i:], func(line string) bool { return line == unittestHeading }))
		s.tests = append(s.tests, test)
		switch {
		case strings.Contains(title, "(unittest.loader."):
			s.doubt(notLoaded)
		case hasPrefix(title, "setUpClass ", "setUpModule "):
			s.doubt(notSetUp)
		}
	}
	s.passed = max(ran-len(failing)-s.skipped, 0)
	others := &suite{tests: unittestOthers(lines)}
	if others.named(Passed) == s.passed {
		s.tests = append(s.tests, others.tests...)
	}
	return s
}

// unittestTest reads "METHOD (CLASS) PARAMETERS". From Python 3.11 on, the class is followed by the method.
func unittestTest(title string) (test Test, parameters string) {
	method, rest, _ := strings.Cut(title, " (")
	class, parameters, found := strings.Cut(rest, ")")
	if !found || strings.Contains(method+class, " ") {
		return Test{Name: title}, ""
	}
	class = strings.TrimSuffix(class, "."+method)
	module := class[:max(strings.LastIndex(class, "."), 0)]
	return Test{Name: class + "." + method, File: strings.ReplaceAll(module, ".", "/") + ".py"}, parameters
}

// unittestOthers returns the tests that a verbose run lists as passed or skipped.
func unittestOthers(lines []string) []Test {
	var tests []Test
	for i, line := range lines {
		at := strings.LastIndex(line, " ... ")
		if at < 0 {
			continue
		}
		title, result := line[:at], line[at+len(" ... "):]
		if !strings.HasSuffix(title, ")") && i > 0 { // A description takes the second line.
			title = lines[i-1]
		}
		_, last, joined := strings.Cut(title, " ... ") // A test with failed subtests leaves its line open.
		if joined {
			title = last
		}
		test, _ := unittestTest(title)
		switch {
		case test.File == "":
			continue
		case result == "ok":
			test.Status = Passed
		case hasPrefix(result, "skipped", "expected failure"):
			test.Status = Skipped
		default:
			continue
		}
		tests = append(tests, test)
	}
	return tests
}
