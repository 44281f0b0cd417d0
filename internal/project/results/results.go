// Package results reads which tests ran, and how each ended, from what a test command left behind.
//
// It starts no process and changes no command. A caller may excuse a red command only when Unfinished is empty, so
// every doubt about whether the failures that are named are all that went wrong is reported there.
package results

import "time"

// Run is a command that has ended.
type Run struct {
	Command string    // The shell command.
	Output  string    // Stdout and stderr together, raw. The middle of a very long one is cut and marked.
	Exit    int       // The command's exit status.
	Dir     string    // The folder that was given to Env.
	Root    string    // The checkout. Earlier commands may have left reports in it.
	Began   time.Time // When the command started. Older reports are not its own.
	JUnit   []string  // Globs from Root that the gate names.
}

// Status is how a test ended.
type Status string

// The ways in which a test ends. An error in a test is a failure, and an expected failure is skipped.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Test is one test of a run.
type Test struct {
	Name   string // The same in every checkout, and no other test of the report has it.
	File   string // From Root, or "" when the runner does not say.
	Status Status
	Output string // A failure's own text, at most 4 KB.
}

// Report is what the runners of one command said, added up.
type Report struct {
	Tests                   []Test // Every failure, and the other tests where the runner names them.
	Passed, Failed, Skipped int
	NamesAll                bool // Tests has every test that ran, so one that is absent did not run.

	// Unfinished is "" when the command ran to its end, every failure is named, and nothing else explains its exit
	// status. Otherwise it says why not, in a few words.
	Unfinished string
}
