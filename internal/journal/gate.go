package journal

import (
	"fmt"
	"slices"

	"agent-team/internal/git"
	"agent-team/internal/render"
	"agent-team/internal/roster"
	"agent-team/internal/sanitize"
)

// Colour is how a gate came out.
type Colour string

// The colours.
const (
	Green     Colour = "green"
	Red       Colour = "red"
	RedBefore Colour = "red_before" // a gate of the project's that was red before the run too
	CannotRun Colour = "unverified" // exit 126 or 127 on both the base and the result
)

// Gate is a job's gates run on one tree. No checks at all is green.
type Gate struct {
	Tree   string  `json:"tree"`
	Key    string  `json:"key,omitempty"` // a digest of the tree, its setup and the whole list of commands
	Colour Colour  `json:"colour"`
	Checks []Check `json:"checks,omitempty"`
	Clean  bool    `json:"clean,omitempty"` // only in stored runs of format 1, where some gates ran in a member's worktree
}

// Commands returns those of the gate's commands that have this colour. The gate may be nil.
func (g *Gate) Commands(colour Colour) (commands []string) {
	if g == nil {
		return nil
	}
	for _, check := range g.Checks {
		if check.Colour == colour {
			commands = append(commands, check.Command)
		}
	}
	return commands
}

// OldFailures names the tests that failed in the gate and were excused. The gate may be nil.
func (g *Gate) OldFailures() (names []string) {
	if g == nil {
		return nil
	}
	for _, check := range g.Checks {
		if check.Colour == Green {
			names = append(names, check.Tests.OldFailures()...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// Ran returns the commands that were run.
func (g *Gate) Ran() (commands []string) {
	for _, check := range g.Checks {
		commands = append(commands, check.Command)
	}
	return commands
}

// LastCheck is the command that ran last, which in a red gate is the red one. The gate must have one.
func (g *Gate) LastCheck() Check { return g.Checks[len(g.Checks)-1] }

// Culprit returns the command that gave the gate its colour, unless that is green.
func (g *Gate) Culprit() (Check, bool) {
	for _, check := range slices.Backward(g.Checks) {
		if check.Colour == g.Colour && check.Colour != Green {
			return check, true
		}
	}
	return Check{}, false
}

// Trouble says in one line why the gate is not green, or is "".
func (g *Gate) Trouble() string {
	if check, failed := g.Culprit(); failed {
		return check.String()
	}
	return ""
}

// Check is one gate command and how it ended.
type Check struct {
	Command  string  `json:"command"`
	Colour   Colour  `json:"colour"`
	Exit     int     `json:"exit"`
	TimedOut bool    `json:"timed_out,omitempty"`
	Seconds  float64 `json:"seconds"`
	Log      string  `json:"log"`                // a file in the run's folder
	Flaked   *Check  `json:"flaked,omitempty"`   // the red run that came before this green one
	Setup    bool    `json:"setup,omitempty"`    // the command is of the setup, so no gate could be run
	From     string  `json:"from,omitempty"`     // the earlier run whose test it is
	Tests    *Tests  `json:"tests,omitempty"`    // nil when no test runner was recognised
	Rewrites bool    `json:"rewrites,omitempty"` // it is a check that passed only by changing files
	Leaks    []Leak  `json:"leaks,omitempty"`    // the secrets that the work adds; no command was run then
}

// Quote is a command as a message names it.
func Quote(command string) string { return "`" + sanitize.Line(command, 120) + "`" }

// Quoted is the check's command as a message names it.
func (c Check) Quoted() string { return Quote(c.Command) }

// String says in one line how a command that is not green ended.
func (c Check) String() string {
	command := c.Quoted()
	if c.Setup {
		command = "the setup " + command
	}
	if c.From != "" {
		command += ", a test of run " + c.From + ","
	}
	switch {
	case len(c.Leaks) > 0:
		return "the work adds a secret: " + sanitize.Line(DescribeLeaks(c.Leaks), 400)
	case c.TimedOut:
		return command + " timed out"
	case c.Rewrites:
		return command + " changes files, where it should find them as it wants them"
	case c.Exit == 0 && c.Tests.TestedNothing():
		return command + " ran no test"
	case c.Colour == Red && c.Tests != nil && len(c.Tests.New) > 0:
		return fmt.Sprintf("%s exited with %d, failing %s", command, c.Exit, sanitize.Line(render.First(3, c.Tests.New), 400))
	case c.Colour == RedBefore:
		return fmt.Sprintf("%s is red (exit %d), as it was before the run", command, c.Exit)
	case c.Colour == CannotRun:
		return fmt.Sprintf("%s cannot be run here (exit %d, before the change too)", command, c.Exit)
	default:
		return fmt.Sprintf("%s exited with %d", command, c.Exit)
	}
}

// Found is a test or a check of one project in the repository, which the run found itself and tried before any change.
type Found struct {
	Dir     string            `json:"dir"`
	Family  string            `json:"family,omitempty"` // with Dir, it tells this from the others
	IsCheck bool              `json:"is_check,omitempty"`
	Setup   []roster.Command  `json:"setup,omitempty"`  // those that the run uses
	Copies  map[string]string `json:"copies,omitempty"` // by command, the owner's folder that stood in for it
	Test    roster.Command    `json:"test"`
	Trial   *Check            `json:"trial,omitempty"` // how Test came out, if it is of use

	Failed  *Check       `json:"failed,omitempty"` // how it came out otherwise
	Why     string       `json:"why,omitempty"`    // that, with its cause and cure as far as they are known
	Sources roster.Paths `json:"sources,omitzero"` // the files for which Test is due although it failed
}

// Carried is what an earlier run's work must still pass, in a run whose base holds that work.
type Carried struct {
	Run      string    `json:"run"`
	Commands []string  `json:"commands,omitempty"`
	Findings []Finding `json:"findings,omitempty"` // those whose scripts were proved
	// OfMerge are the proved findings on its merge with the user's own edits, whose scripts may demand those edits.
	OfMerge []Finding `json:"of_merge,omitempty"`
	// Overruled says of each subtask in that work which was accepted, and not verified, who accepted it and why.
	Overruled []string `json:"overruled,omitempty"`

	Before  git.Snapshot `json:"before"` // with After, its change
	After   git.Snapshot `json:"after"`
	Brought bool         `json:"brought,omitempty"` // the user's files lacked it, so this run delivers it too
}
