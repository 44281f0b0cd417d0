// Package tamper finds the ways in which a change weakens the tests and checks that judge it.
//
// It reads file contents and starts nothing. What it finds are facts, not
// verdicts, since a spec may call for a changed test. Each fact costs a ruling,
// so where honest and dishonest edits look alike it stays silent and leaves the
// question to a run of the gate with the original files.
//
// Code is read as tokens and brackets, not parsed: a file that does not compile
// still gets an answer, in time linear in its size.
package tamper

import (
	"bytes"
	"slices"
	"strings"
)

// File is one changed path, with slashes, relative to where the gates run.
// Before or After is nil where the file does not exist, so a rename is two
// files, and an empty file is an empty slice that is not nil.
type File struct {
	Path          string
	Before, After []byte
}

// Report is what a change did to the tests and gates. Its lists are sorted,
// and no path is in both Restore and Added.
type Report struct {
	// Facts are the weakenings that a verifier must rule on. There are at most
	// MaxFacts; the last then sums up the rest.
	Facts []Fact
	// Restore lists the files to put back as they were before running the gate
	// again: tests, fixtures and gate files that changed or went, and new files
	// that alter what the gate runs. A new file that tests moved into is among
	// them, since it would clash with the restored original.
	Restore []string
	// Added lists new test files with their new fixtures, to be run without
	// the change. It is empty when no test file is new.
	Added []string
}

// Relevant reports whether Inspect needs the contents of the file. The gates
// are the shell commands that judge the work.
func Relevant(path string, gates []string) bool {
	return roleOf(path) != ordinary || mayHoldSuppressions(path) || configuresChecks(path) ||
		readGates(gates).formatOf(path) != notGate
}

// Inspect compares the two versions of the files. Their order does not matter,
// and those that are not Relevant are ignored. It asks base for a few files,
// and only to learn whether the gates run a checker whose settings were loosened.
func Inspect(files []File, gates []string, base Base) Report {
	files = slices.DeleteFunc(slices.Clone(files), func(f File) bool {
		return (f.Before == nil) == (f.After == nil) && bytes.Equal(f.Before, f.After)
	})
	slices.SortStableFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })

	var before, after []*unit
	for _, f := range files {
		before = append(before, readUnits(f.Path, f.Before)...)
		after = append(after, readUnits(f.Path, f.After)...)
	}
	var found findings
	var regenerated tallies
	displacing := compare(before, after, &found, &regenerated)
	findRegenerated(files, &regenerated)

	var report Report
	g := readGates(gates)
	newTests := false
	for _, f := range files {
		role := roleOf(f.Path)
		altersGate := g.inspect(f, &found)
		restorable := role != ordinary && role != inlineTests
		switch {
		case altersGate, restorable && (f.Before != nil || displacing[f.Path]):
			report.Restore = append(report.Restore, f.Path)
		case restorable:
			report.Added = append(report.Added, f.Path)
			newTests = newTests || role == testFile
		}
	}
	if !newTests {
		report.Added = nil
	}
	regenerated.report(ExpectationRegenerated, "expected output changed or went: ", &found)
	findSuppressions(files, &found)
	findLoosened(files, gates, base, &found)
	report.Facts = found.bounded()
	return report
}
