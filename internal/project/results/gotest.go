package results

import (
	"strings"

	"github.com/tidwall/gjson"

	"agent-team/internal/lazy"
)

var (
	goStatus = map[string]Status{"PASS": Passed, "FAIL": Failed, "SKIP": Skipped}
	goFile   = lazy.Regexp(`(?m)^\s+(\w+_test\.go):\d+: `)
)

// readGo returns one suite, since the output does not show where one go test ends and the next begins.
func readGo(lines []string) []*suite {
	lines = withoutGoJSON(lines)
	s := &suite{runner: goTest}
	verbose := anyLine(lines, "=== RUN ")
	start, unnamed := 0, 0
	for i, line := range lines {
		noTests := hasPrefix(line, "?   \t") || hasPrefix(line, "\t") && strings.Contains(line, "\t\tcoverage: ")
		if !noTests && !hasPrefix(line, "ok  \t", "FAIL\t") {
			continue
		}
		body := lines[start:i]
		start = i + 1
		verdict, rest, _ := strings.Cut(line, "\t")
		name := rest[:strings.IndexAny(rest+" ", " \t")]
		switch {
		case noTests, strings.HasSuffix(line, "[no tests to run]"):
		case strings.HasSuffix(line, " failed]"):
			s.doubt("has a package that could not be built: %s", name)
		case verdict == "FAIL":
			tests := goTests(name, body)
			s.tests = append(s.tests, tests...)
			s.partial = s.partial || !verbose
			s.checkGoFailure(name, body, tests)
		case verbose:
			s.tests = append(s.tests, goTests(name, body)...)
		default:
			unnamed++
		}
	}
	if start == 0 {
		return nil
	}
	if anyLine(lines[start:], "=== RUN ", "--- FAIL: ") {
		s.doubt(noEnd)
	}
	s.countNamed()
	s.passed += unnamed
	return []*suite{s}
}

// checkGoFailure looks at how a failed package ended. A test binary that runs all its tests prints its verdict on a
// line of its own.
func (s *suite) checkGoFailure(name string, body []string, tests []Test) {
	verdict := ""
	for _, line := range body {
		switch {
		case line == "FAIL", line == "PASS":
			verdict = line
		case hasPrefix(line, "=== RUN ", "--- FAIL: ", "panic: ", "fatal error: ", "signal: ", "*** Test killed"):
			verdict = ""
		case strings.Contains(line, "race detected outside of test execution"):
			s.doubt("%s in %s", outsideTests, name)
		case strings.HasPrefix(line, "Ran ") && strings.Contains(line, " Specs in "):
			s.doubt("does not name the Ginkgo specs of %s", name)
		}
	}
	switch {
	case verdict == "":
		s.doubt("crashed in %s", name)
	case verdict == "PASS", (&suite{tests: tests}).named(Failed) == 0:
		s.doubt("%s in %s", outsideTests, name)
	}
}

// goTests reads one package. A test's text follows its RUN line in a verbose run, and its FAIL line otherwise.
func goTests(pkg string, lines []string) []Test {
	var tests []Test
	texts := make(map[string][]string, len(lines)/2) // It has a key for each test that began.
	current, verbose := "", false
	for _, line := range lines {
		// A test that prints no line end leaves its text before the runner's own.
		_, event, found := strings.Cut(line, "=== ")
		if found && !hasPrefix(line, "    ") && hasPrefix(event, "RUN ", "CONT ", "NAME ", "PAUSE ") {
			_, current, _ = strings.Cut(event, " ")
			current, verbose = strings.TrimSpace(current), true
			if texts[current] == nil {
				texts[current] = []string{}
			}
			continue
		}
		name, status := goResult(line)
		_, began := texts[name]
		if status != "" && (began || !verbose || hasPrefix(line, "--- FAIL")) {
			tests = append(tests, Test{Name: name, Status: status})
			current = name
			continue
		}
		if line != "FAIL" {
			texts[current] = append(texts[current], line)
		}
	}
	for i := range tests {
		test := &tests[i]
		if test.Status == Failed {
			test.Output = excerpt(texts[test.Name])
			file := goFile.FindStringSubmatch(test.Output)
			if file != nil {
				test.File = pkg + "/" + file[1]
			}
		}
		test.Name = pkg + " " + test.Name
	}
	return tests
}

// goResult reads "--- FAIL: NAME (0.00s)".
func goResult(line string) (string, Status) {
	at := strings.LastIndex(line, "--- ")
	if at < 0 {
		return "", ""
	}
	word, rest, _ := strings.Cut(line[at+len("--- "):], ": ")
	name, _, _ := strings.Cut(rest, " ")
	return name, goStatus[word]
}

// withoutGoJSON replaces the events of go test -json by their text, one package after the other.
func withoutGoJSON(lines []string) []string {
	if !anyLine(lines, `{"Time":"`) {
		return lines
	}
	var plain, order []string
	texts := map[string]*strings.Builder{}
	for _, line := range lines {
		if !strings.HasPrefix(line, `{"Time":"`) {
			plain = append(plain, line)
			continue
		}
		pkg := gjson.Get(line, "Package").Str
		if texts[pkg] == nil {
			texts[pkg] = &strings.Builder{}
			order = append(order, pkg)
		}
		texts[pkg].WriteString(gjson.Get(line, "Output").Str)
	}
	for _, pkg := range order {
		plain = append(plain, plainLines(texts[pkg].String())...)
	}
	return plain
}
