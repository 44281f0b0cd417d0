package results

import (
	"strings"

	"agent-team/internal/lazy"
)

var (
	jestFile  = lazy.Regexp(`^ ?(?:PASS|FAIL) +(\S.*?\.\w+)(?: \([^()]*\))?$`)
	jestMarks = map[string]Status{"✓": Passed, "√": Passed, "✕": Failed, "×": Failed, "○": Skipped, "✎": Skipped}
)

func readJest(lines []string) []*suite {
	var suites []*suite
	start := 0
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, "No tests found, exiting with code"):
			suites = append(suites, &suite{runner: jest})
		case strings.HasPrefix(line, "Test Suites: ") && i+1 < len(lines) && strings.HasPrefix(lines[i+1], "Tests: "):
			s, list := jestSuite(lines[start:i])
			files, n := counts(line), counts(lines[i+1])
			s.passed, s.failed, s.skipped = n["passed"], n["failed"], n["skipped"]+n["todo"]
			if files["failed"]+files["passed"]+files["skipped"] < files["total"] {
				s.doubt(stoppedEarly)
			}
			failing := map[string]bool{}
			for _, test := range s.tests {
				failing[test.File] = true
			}
			if files["failed"] > len(failing) {
				s.doubt(outsideTests)
			}
			if len(s.tests) > s.failed {
				s.tests = joinRepeats(s.tests)
			}
			s.useList(list)
			suites = append(suites, s)
			start = i
		}
	}
	checkAfter(suites, lines[start:])
	if anyLine(lines[start:], "  ● ") {
		s, _ := jestSuite(lines[start:])
		if len(s.tests) > 0 {
			suites = append(suites, cutShort(jest, s.tests))
		}
	}
	return suites
}

// jestSuite returns a suite with the failures, and the list of tests that a verbose run prints under each file.
func jestSuite(lines []string) (*suite, []Test) {
	s := &suite{runner: jest}
	var list []Test
	var groups outline
	// The heading has the project's name, if there is one, before the file.
	heading, file, listing := "", "", false
	for i, line := range lines {
		if line == "Summary of all failing tests" {
			break
		}
		if hasPrefix(line, "PASS ", "FAIL ", " PASS ", " FAIL ") {
			found := jestFile.FindStringSubmatch(line)
			if found != nil {
				heading = strings.Join(strings.Fields(found[1]), " ")
				file, listing = heading[strings.LastIndex(heading, " ")+1:], true
			}
			continue
		}
		title, isFailure := strings.CutPrefix(line, "  ● ")
		listing = listing && line != "" && !isFailure
		switch {
		case listing:
			indent, text := indented(line)
			mark, title, _ := strings.Cut(text, " ")
			status := jestMarks[mark]
			if status == "" {
				groups.open(indent/2-1, text)
				continue
			}
			if status == Skipped {
				_, title, _ = strings.Cut(title, " ")
			}
			name := heading + separator + groups.name(indent/2-1, untimed(title, " ("))
			list = append(list, Test{Name: name, File: file, Status: status})
		case !isFailure, heading == "", title == "Console", strings.HasPrefix(title, " "):
		case title == "Test suite failed to run":
			s.doubt(notLoaded)
		default:
			text := until(lines[i+1:], func(line string) bool { return line != "" && !strings.HasPrefix(line, "   ") })
			test := Test{Name: heading + separator + title, File: file, Status: Failed, Output: excerpt(text)}
			s.tests = append(s.tests, test)
		}
	}
	return s, list
}

// joinRepeats makes one failure of neighbours of one name. A runner prints a test once for each of its errors.
func joinRepeats(failures []Test) []Test {
	var joined []Test
	for _, test := range failures {
		last := len(joined) - 1
		if last >= 0 && joined[last].Name == test.Name {
			joined[last].Output = excerpt([]string{joined[last].Output, test.Output})
			continue
		}
		joined = append(joined, test)
	}
	return joined
}
