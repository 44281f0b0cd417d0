package results

import (
	"path"
	"slices"
	"strings"

	"agent-team/internal/lazy"
)

var (
	bunCount = lazy.Regexp(`^ +\d+ (pass|fail|skip|todo|errors?)$`)
	bunMarks = map[string]Status{
		"(pass)": Passed, "(fail)": Failed, "(skip)": Skipped, "(todo)": Skipped,
		"✓": Passed, "✗": Failed, "»": Skipped, "✎": Skipped,
	}
)

func isBunHeading(line string) bool { return strings.HasPrefix(line, "bun test v") }

func readBun(lines []string) []*suite {
	var suites []*suite
	for i, line := range lines {
		if isBunHeading(line) {
			suites = append(suites, bunSuite(until(lines[i+1:], isBunHeading)))
		}
	}
	return suites
}

func bunSuite(lines []string) *suite {
	s := &suite{runner: bun}
	file, start, repeating := "", 0, false
	for i, line := range lines {
		mark, title, _ := strings.Cut(line, " ")
		heading := strings.TrimSuffix(strings.TrimPrefix(line, "::group::"), ":")
		switch {
		case strings.HasSuffix(line, ":") && slices.Contains(scriptExts, path.Ext(heading)):
			file, start = heading, i+1
		case isNumber(mark) && hasPrefix(title, "tests failed:", "tests skipped:", "tests todo:"):
			repeating = true
		case bunMarks[mark] != "" && !repeating:
			title = untimed(title, " [")
			test := Test{Name: file + " > " + title, File: file, Status: bunMarks[mark]}
			if test.Status == Failed {
				test.Output = excerpt(lines[start:i])
			}
			if test.Status == Failed && strings.HasSuffix(title, "(unnamed)") {
				s.doubt(hookFailed)
			}
			s.tests = append(s.tests, test)
			start = i + 1
		case mark == "" && bunCount.MatchString(line):
			n := counts(line)
			s.passed += n["pass"]
			s.failed += n["fail"]
			s.skipped += n["skip"] + n["todo"]
			if n["error"]+n["errors"] > 0 {
				s.doubt(outsideTests)
			}
		case mark == "Ran" && strings.Contains(title, " across "):
			if anyLine(lines[i:], "Bailed out after") {
				s.countNamed()
				s.doubt(stoppedEarly)
			}
			return s
		case hasPrefix(line, "The following filters did not match", "No tests found!", "error: regex "):
			return s
		}
	}
	return cutShort(bun, s.tests)
}
