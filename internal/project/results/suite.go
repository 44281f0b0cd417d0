package results

import (
	"fmt"
	"slices"
	"strings"
)

// suite is what one start of a runner reported.
type suite struct {
	runner                  string
	tests                   []Test // File is as the runner gives it.
	passed, failed, skipped int    // The runner's own counts, where it has any.
	partial                 bool   // Tests ran that are neither named nor counted.
	unfinished              string
	dir                     string   // Where the runner was started, from the root.
	replaces                []*suite // The suites for which a named JUnit report stands.
}

// doubt records the first reason why the suite's failures may not be all that went wrong.
func (s *suite) doubt(format string, args ...any) {
	if s.unfinished == "" {
		s.unfinished = s.runner + " " + fmt.Sprintf(format, args...)
	}
}

// These doubts follow the runner's name.
const (
	noEnd        = "did not run to its end"
	stoppedEarly = "stopped early"
	notLoaded    = "has tests that could not be loaded"
	notSetUp     = "has tests that could not be set up"
	hookFailed   = "has a hook that failed"
	outsideTests = "had an error outside its tests"
)

// cutShort returns a suite that began and has no summary.
func cutShort(runner string, tests []Test) *suite {
	s := &suite{runner: runner, tests: tests, partial: true}
	s.countNamed()
	s.doubt(noEnd)
	return s
}

// checkAfter looks for a crash in what follows the last runner's summary. The failed tests would explain its status.
func checkAfter(suites []*suite, after []string) {
	if len(suites) == 0 || suites[len(suites)-1].failed == 0 {
		return
	}
	for i, line := range after {
		ignored := i > 0 && strings.HasPrefix(after[i-1], "Exception ignored")
		crashed := hasPrefix(line, "Traceback (most recent call last)", "Fatal Python error", "Node.js v",
			"Error: Jest: Got error running")
		if crashed && !ignored {
			suites[len(suites)-1].doubt("crashed after its tests")
		}
	}
}

func (s *suite) named(status Status) int {
	n := 0
	for i := range s.tests {
		if s.tests[i].Status == status {
			n++
		}
	}
	return n
}

// countNamed sets the counts for a runner that has none of its own.
func (s *suite) countNamed() {
	s.passed, s.failed, s.skipped = s.named(Passed), s.named(Failed), s.named(Skipped)
}

// useList replaces the suite's failures by a list of all its tests, if that agrees with the failures and the counts.
// What tests print can spoil such a list. The list also tells which of two tests of one name failed.
func (s *suite) useList(list []Test) {
	failures := map[string][]Test{}
	for _, test := range s.tests {
		failures[test.Name] = append(failures[test.Name], test)
	}
	listed := suite{tests: slices.Clone(list)}
	for i, test := range list {
		if test.Status != Failed {
			continue
		}
		same := failures[test.Name]
		if len(same) == 0 {
			return
		}
		listed.tests[i], failures[test.Name] = same[0], same[1:]
	}
	if listed.named(Passed) == s.passed && listed.named(Failed) == len(s.tests) {
		s.tests = listed.tests
	}
}
