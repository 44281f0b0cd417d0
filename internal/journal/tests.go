package journal

import (
	"fmt"
	"strings"

	"agent-team/internal/render"
)

// Tests is what a command's test runners reported. Every test by name is in a file beside the command's log.
type Tests struct {
	Passed     int    `json:"passed"`
	Failed     int    `json:"failed"`
	Skipped    int    `json:"skipped"`
	Unfinished string `json:"unfinished,omitempty"` // why the failures that are named may not be all that went wrong

	New   []string `json:"new,omitempty"`   // the failures that the work is to blame for
	Old   []string `json:"old,omitempty"`   // those that the base has too
	Flaky []string `json:"flaky,omitempty"` // those that failed on one run of these files, and passed on another
}

// TestedNothing reports whether runners were at work, and none of their tests passed. The tests may be nil.
func (t *Tests) TestedNothing() bool { return t != nil && t.Passed == 0 }

// OldFailures returns the tests that failed and were excused. The tests may be nil.
func (t *Tests) OldFailures() []string {
	if t == nil {
		return nil
	}
	return t.Old
}

// HasOldAndNew reports whether there are failures of both kinds. The tests may be nil.
func (t *Tests) HasOldAndNew() bool { return t != nil && len(t.Old) > 0 && len(t.New) > 0 }

// FlakyOnes returns the tests that failed in this run of a command, and passed in the one before. The tests may be nil.
func (t *Tests) FlakyOnes() []string {
	if t == nil {
		return nil
	}
	return t.Flaky
}

// String gives the counts.
func (t *Tests) String() string {
	counts := []string{render.Count(t.Passed, "test") + " passed"}
	if t.Failed > 0 {
		counts = append(counts, fmt.Sprintf("%d failed", t.Failed))
	}
	if t.Skipped > 0 {
		counts = append(counts, fmt.Sprintf("%d skipped", t.Skipped))
	}
	return strings.Join(counts, ", ")
}

// Suggestion is a command that a member has proposed for a project that the rules do not cover.
type Suggestion struct {
	Setup   []string `json:"setup,omitempty"`
	Run     string   `json:"run"`
	IsCheck bool     `json:"is_check,omitempty"` // it is a linter, a formatter or a type check, and runs no test
}

// StepDiscover is the call in which a member proposes a project's commands.
const StepDiscover Step = "discover"

// Discovering is the job of that call.
const Discovering JobID = ":discover"
