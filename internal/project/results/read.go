package results

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/lazy"
)

// The runners, as messages name them.
const (
	pytest   = "pytest"
	unittest = "unittest"
	goTest   = "go test"
	cargo    = "cargo test"
	jest     = "Jest"
	vitest   = "Vitest"
	mocha    = "Mocha"
	nodeTest = "node:test"
	bun      = "bun test"
	maven    = "Maven"
	gradle   = "Gradle"
	ctest    = "CTest"
	rspec    = "RSpec"
	minitest = "minitest"
	testUnit = "test-unit"
	junit    = "the JUnit report"
)

// consoleReaders each find the suites of one runner in the lines of any output.
var consoleReaders = []func(lines []string) []*suite{
	readPytest, readUnittest, readGo, readCargo, readJest, readVitest, readMocha, readNode, readBun, readRSpec,
	readMinitest, readTestUnit,
}

var cutMark = lazy.Regexp(`^\[\d+ bytes of output are left out here\]$`)

// Read returns what the run's test runners reported, or nil when it recognises none.
func Read(r Run) *Report {
	files := openCheckout(r)
	defer files.Close()
	lines := plainLines(r.Output)
	steps := stepsOf(r, files, lines)

	// CTest prints the output of other runners, which is part of its own tests.
	suites, rest := readCTest(lines)
	for _, read := range consoleReaders {
		suites = append(suites, read(rest)...)
	}
	suites = append(suites, readMaven(rest, steps, files)...)
	suites = append(suites, readGradle(rest, steps, files)...)
	if len(r.JUnit) > 0 {
		suites = []*suite{readNamedJUnit(r.JUnit, suites, files)}
	}
	if len(suites) == 0 {
		return nil
	}

	unmatched := match(steps, suites)
	dropEmptyNodeFiles(steps)
	report := addUp(suites, files)
	report.Unfinished = cmp.Or(cutDoubt(lines), report.Unfinished, failFastDoubt(steps, files))
	if r.Exit != 0 && report.Unfinished == "" {
		report.Unfinished = cmp.Or(coverageDoubt(lines, steps, files), exitDoubt(r.Exit, report),
			chainDoubt(steps, unmatched), makeDoubt(lines))
	}
	doubted := report.Unfinished != "" && report.Unfinished != noTestRan
	report.NamesAll = report.NamesAll && !doubted && !slices.ContainsFunc(steps, (*step).silent)
	return report
}

// addUp joins the suites, and gives each test its final name and file.
func addUp(suites []*suite, files *checkout) *Report {
	report := &Report{NamesAll: true}
	runs := map[string]int{}
	taken := make(map[string]int, len(suites[0].tests))
	for _, s := range suites {
		runs[s.runner]++
		if s.named(Failed) != s.failed {
			s.doubt("has failures that are not named once each: it counts %d and names %d", s.failed, s.named(Failed))
		}
		report.Passed += s.passed
		report.Failed += s.failed
		report.Skipped += s.skipped
		report.NamesAll = report.NamesAll && !s.partial && s.named(Passed) == s.passed
		report.Unfinished = cmp.Or(report.Unfinished, s.unfinished)
		report.Tests = slices.Grow(report.Tests, len(s.tests))
		for _, test := range s.tests {
			name := files.portable(test.Name)
			if runs[s.runner] > 1 {
				name = fmt.Sprintf("%s (run %d)", name, runs[s.runner])
			}
			test.Name = distinct(name, taken)
			test.File = files.locate(s.dir, test.File, s.runner == goTest)
			report.Tests = append(report.Tests, test)
		}
	}
	return report
}

// distinct numbers the second and later tests of one name.
func distinct(name string, taken map[string]int) string {
	numbered := name
	for taken[numbered] > 0 {
		taken[name]++
		numbered = fmt.Sprintf("%s #%d", name, taken[name])
	}
	taken[numbered] = 1
	return numbered
}

func cutDoubt(lines []string) string {
	for _, line := range lines {
		if strings.HasSuffix(line, "left out here]") && cutMark.MatchString(line) {
			return "the output is too long, and was cut"
		}
	}
	return ""
}

const noTestRan = "no test ran"

// firstSignalExit is the lowest status by which timeout and the shell report a process that did not end by itself.
const firstSignalExit = 124

func exitDoubt(exit int, report *Report) string {
	switch {
	case report.Passed+report.Failed == 0:
		return noTestRan
	case report.Failed == 0:
		return "no test failed, yet the command did"
	// Mocha exits with the number of failures.
	case exit < 0, exit >= firstSignalExit && exit != min(report.Failed, 255):
		return fmt.Sprintf("failed tests do not explain exit status %d", exit)
	}
	return ""
}
