package results

import (
	"cmp"
	"slices"
	"strings"

	"agent-team/internal/lazy"
)

var (
	cargoBinary  = lazy.Regexp(`^ +Running (?:unittests )?(?:(\S+) \()?.*/([^/]+)-[0-9a-f]{16}\)?$`)
	cargoRunning = lazy.Regexp(`^running \d+ tests?$`)
	cargoTargets = lazy.Regexp(`^error: (\d+) targets? failed:`)
)

// readCargo returns one suite for all test binaries.
func readCargo(lines []string) []*suite {
	s := &suite{runner: cargo}
	prefix, file := "", ""
	start, begun, ended, red, admitted := 0, 0, 0, 0, 0
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, "     Running "):
			binary := cargoBinary.FindStringSubmatch(line)
			if binary != nil {
				prefix, file = strings.TrimSpace(binary[2]+" "+binary[1])+" ", binary[1]
			}
		case strings.HasPrefix(line, "   Doc-tests "):
			prefix, file = strings.TrimPrefix(line, "   Doc-tests ")+" doc ", ""
		case strings.HasPrefix(line, "running ") && cargoRunning.MatchString(line):
			start = i
			begun++
		case strings.HasPrefix(line, "test result: "):
			n := counts(line)
			s.passed += n["passed"]
			s.failed += n["failed"]
			s.skipped += n["ignored"]
			s.tests = append(s.tests, cargoTests(lines[start:i], prefix, file)...)
			start = i
			ended++
			red += min(n["failed"], 1)
		case strings.HasPrefix(line, "error: "):
			targets := cargoTargets.FindStringSubmatch(line)
			if targets != nil {
				admitted += number(targets[1])
			}
		}
	}
	switch {
	case begun == 0:
		return nil
	case begun != ended, admitted > red:
		s.doubt("has a test binary that crashed")
	case admitted < red: // Only --no-fail-fast lists the targets that failed.
		s.doubt("stops at the first binary that fails, without --no-fail-fast")
	case red > 0 && anyLine(lines, "error: could not compile"):
		s.doubt("has a target that could not be built")
	}
	return []*suite{s}
}

// cargoTests reads one binary. Failures come from the closing list, which no output of a test can interrupt.
func cargoTests(lines []string, prefix, file string) []Test {
	var tests []Test
	texts := map[string]string{}
	var failures []string
	endsText := func(line string) bool { return line == "failures:" || strings.HasSuffix(line, " stdout ----") }
	for i, line := range lines {
		switch {
		case line == "failures:":
			failures = until(lines[i+1:], func(line string) bool { return !strings.HasPrefix(line, "    ") })
		case strings.HasPrefix(line, "---- ") && strings.HasSuffix(line, " stdout ----"):
			name := strings.TrimSuffix(strings.TrimPrefix(line, "---- "), " stdout ----")
			texts[name] = excerpt(until(lines[i+1:], endsText))
		case strings.HasPrefix(line, "test "):
			name, result, _ := strings.Cut(line[len("test "):], " ... ")
			if result == "ok" {
				tests = append(tests, Test{Name: name, Status: Passed})
			} else if strings.HasPrefix(result, "ignored") {
				tests = append(tests, Test{Name: name, Status: Skipped})
			}
		}
	}
	for _, line := range failures {
		name := strings.TrimSpace(line)
		tests = append(tests, Test{Name: name, Status: Failed, Output: texts[name]})
	}
	// The name of a doc test holds its line, which any edit may move. Only their order is kept.
	if len(tests) > 0 && docLine(tests[0].Name) > 0 {
		slices.SortStableFunc(tests, func(a, b Test) int { return cmp.Compare(docLine(a.Name), docLine(b.Name)) })
	}
	for i := range tests {
		name, _, isDoc := strings.Cut(tests[i].Name, " (line ")
		tests[i].Name = prefix + strings.TrimSuffix(name, " - should panic")
		switch {
		case isDoc:
			tests[i].File, _, _ = strings.Cut(name, " -")
		case !strings.HasPrefix(file, "src/"): // A unit test may be in any module of its crate.
			tests[i].File = file
		}
	}
	return tests
}

func docLine(name string) int {
	_, rest, found := strings.Cut(name, " (line ")
	if !found {
		return 0
	}
	line, _, _ := strings.Cut(rest, ")")
	return number(line)
}
