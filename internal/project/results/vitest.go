package results

import "strings"

var vitestMarks = map[string]Status{"✓": Passed, "×": Failed, "↓": Skipped}

func readVitest(lines []string) []*suite {
	var suites []*suite
	start, begun := 0, false
	for i, line := range lines {
		switch {
		case hasPrefix(line, " RUN  v", " DEV  v"):
			if begun {
				suites = append(suites, cutShort(vitest, nil))
			}
			start, begun = i, true
		case strings.HasPrefix(line, "No test files found, exiting with code"):
			suites = append(suites, &suite{runner: vitest})
			begun = false
		case strings.HasPrefix(line, "      Tests  ") && i > 0 && strings.HasPrefix(lines[i-1], " Test Files  "):
			suites = append(suites, vitestSuite(lines[start:i], lines[i-1], line))
			start, begun = i, false
		}
	}
	if begun {
		suites = append(suites, cutShort(vitest, nil))
	}
	return suites
}

func vitestSuite(lines []string, files, tests string) *suite {
	n := counts(tests)
	s := &suite{runner: vitest, passed: n["passed"], failed: n["failed"]}
	s.skipped = n["skipped"] + n["todo"] + n["expected"]
	var list []Test
	section, text := "", ""
	for i, line := range lines {
		name, isFailure := strings.CutPrefix(line, " FAIL  ")
		switch {
		case banner(line, "⎯") != "":
			section = banner(line, "⎯")
			if strings.HasPrefix(section, "Failed Suites") {
				s.doubt("has tests that could not be loaded or set up")
			} else if strings.HasPrefix(section, "Unhandled") {
				s.doubt(outsideTests)
			}
		case isFailure && strings.HasPrefix(section, "Failed Tests"):
			// Tests that failed alike share the text after the last of them.
			if !strings.HasPrefix(lines[i-1], " FAIL  ") {
				names := until(lines[i:], func(line string) bool { return !strings.HasPrefix(line, " FAIL  ") })
				after := lines[i+len(names):]
				text = excerpt(until(after, func(line string) bool { return hasPrefix(line, "⎯", " FAIL  ") }))
			}
			test := vitestTest(name, Failed)
			test.Output = text
			s.tests = append(s.tests, test)
		case section == "" && strings.HasPrefix(line, " "):
			mark, name, _ := strings.Cut(line[1:], " ")
			if vitestMarks[mark] != "" && strings.Contains(name, " > ") {
				list = append(list, vitestTest(untimed(name, " "), vitestMarks[mark]))
			}
		}
	}
	if !vitestAddsUp(files) || !vitestAddsUp(tests) {
		s.doubt(stoppedEarly)
	}
	if len(s.tests) > s.failed {
		s.tests = joinRepeats(s.tests)
	}
	s.useList(list)
	return s
}

// vitestTest reads "PROJECT FILE > GROUP > TEST", where the project may be missing.
func vitestTest(name string, status Status) Test {
	name = strings.TrimSpace(name)
	heading, _, _ := strings.Cut(name, " > ")
	return Test{Name: name, File: heading[strings.LastIndex(heading, " ")+1:], Status: status}
}

// vitestAddsUp reports whether the parts of "1 failed | 2 passed (3)" make the total.
func vitestAddsUp(summary string) bool {
	parts, total, _ := strings.Cut(summary, "(")
	sum := 0
	for _, n := range counts(parts) {
		sum += n
	}
	return sum == number(strings.TrimRight(total, ") "))
}
