package check

import (
	"context"
	"path"
	"slices"
	"strings"

	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/judge/tamper"
	"agent-team/internal/project/toolchain"
	"agent-team/internal/render"
	"agent-team/internal/roster"
)

// TestFiles lists the project's test files from before any work. It lists none if project.detect is off.
func (c *Checker) TestFiles(ctx context.Context) ([]string, error) {
	if !c.start.Finds || !c.team.Project.Detects() {
		return nil, nil
	}
	survey, err := c.trees.Project.Survey(ctx)
	return survey.TestFiles, err
}

// NeedsTests reports whether the run's work, as these files hold it, is verified only if a test has run on it.
func (c *Checker) NeedsTests(ctx context.Context, files git.Snapshot) (bool, error) {
	changed, err := c.repo.Changed(ctx, c.usersFiles(), files)
	if err != nil {
		return false, err
	}
	return c.needsTests(ctx, files, changed)
}

// needsTests reports whether the project has tests, and the changed files include its source or its tests.
func (c *Checker) needsTests(ctx context.Context, files git.Snapshot, changed []string) (bool, error) {
	tests, err := c.TestFiles(ctx)
	if err != nil || len(tests) == 0 {
		return false, err
	}
	return slices.ContainsFunc(changed, func(name string) bool {
		return slices.Contains(tests, name) || tamper.IsSource(name, nil, func() []byte {
			// A deleted file cannot be read, and then does not count as a script.
			data, _ := c.repo.ReadFile(ctx, files.Commit, name)
			return data
		})
	}), nil
}

// ranTests reports whether a green command has run any of the project's tests. If its output has no test results
// that can be parsed, a command from the user or the project is assumed to have run some. A command from a model is
// assumed to only if it names a test file or a folder of tests.
func ranTests(check journal.Check, command Command, testFiles []string) bool {
	switch {
	case check.Tests != nil:
		return check.Tests.Passed > 0
	case command.IsCheck:
		return false
	}
	return !command.ByModel || namesATest(command.Run, testFiles)
}

func namesATest(command string, testFiles []string) bool {
	return slices.ContainsFunc(testFiles, func(file string) bool {
		folder := path.Dir(file)
		return strings.Contains(command, path.Base(file)) || folder != "." && strings.Contains(command, folder+"/")
	})
}

// isUntested reports whether the work should have been tested, but its gate is green without having run any test.
func (c *Checker) isUntested(ctx context.Context, o order, gate *journal.Gate) (bool, error) {
	if !o.needsTests || gate.Colour != journal.Green {
		return false, nil
	}
	survey, err := c.trees.Project.Survey(ctx)
	return !slices.ContainsFunc(gate.Checks, func(check journal.Check) bool {
		i := slices.IndexFunc(o.commands, func(command Command) bool { return command.Run == check.Command })
		return i >= 0 && ranTests(check, o.commands[i], survey.TestFiles) && !onlyBuilds(survey, o.commands[i])
	}), err
}

// onlyBuilds reports whether the command was detected for a project that has no way to run tests, and so only
// builds it.
func onlyBuilds(survey toolchain.Survey, command Command) bool {
	return command.IsFound && slices.ContainsFunc(survey.Projects, func(p toolchain.Project) bool {
		return p.Test.Run == command.Run && p.Sources == nil
	})
}

// Untestable says why none of the project's tests can be run, before any work is done. It is "" if some can, or if
// the project has none. planned are the files that the work is expected to change, and tests the plan's commands.
// baseline is nil unless the roster has gates, and they have been run.
func (c *Checker) Untestable(ctx context.Context, planned, tests []string, baseline *journal.Gate) (string, error) {
	files, err := c.TestFiles(ctx)
	if err != nil || len(files) == 0 || len(c.start.Options.Tests) > 0 {
		return "", err
	}
	reach := workspace.Reach{Planned: planned}
	if err := c.findTests(ctx, reach); err != nil {
		return "", err
	}
	cause, err := c.whyNoTestRuns(ctx, files, baseline)
	if err != nil || cause == "" {
		return "", err
	}
	var commands []Command
	for _, test := range tests {
		commands = append(commands, Command{Run: test, ByModel: true})
	}
	gate, err := c.baseGate(ctx, c.trees.Project.Untouched(), reach, commands)
	if err != nil {
		return "", err
	}
	for _, check := range gate.Checks {
		if slices.Contains(tests, check.Command) && check.Colour != journal.CannotRun && ranTests(check, Command{ByModel: true, Run: check.Command}, files) {
			return "", nil
		}
	}
	return cause, nil
}

func (c *Checker) whyNoTestRuns(ctx context.Context, files []string, baseline *journal.Gate) (string, error) {
	if gates := c.team.Project.Gates; len(gates.Subtask)+len(gates.Integration) > 0 {
		return whyGatesRunNoTest(joined(gates.Subtask, gates.Integration), baseline), nil
	}
	suggested, err := c.trees.Project.Suggested(ctx)
	if err != nil {
		return "", err
	}
	survey, err := c.trees.Project.Survey(ctx)
	if err != nil {
		return "", err
	}
	var causes []string
	tried := 0
	for _, found := range c.trees.Project.FoundSoFar() {
		switch {
		case found.IsCheck:
			continue
		case found.Failed != nil:
			causes = append(causes, found.Why)
		case onlyBuilds(survey, Command{Run: found.Test.Run, IsFound: true}):
		case found.Trial == nil || !found.Trial.Tests.TestedNothing():
			return "", nil
		}
		tried++
	}
	switch {
	// Some sub-project's tests have not been tried. The work may still touch it, and they may run.
	case tried < len(suggested.Projects):
		return "", nil
	case len(causes) == 0:
		return "no command was found that runs " + render.Few(files), nil
	}
	return strings.Join(causes, "; "), nil
}

// whyGatesRunNoTest explains why none of the roster's gates ran a test on the base. It returns "" if one may have,
// or if one has not been tried there.
func whyGatesRunNoTest(gates []roster.Command, baseline *journal.Gate) string {
	if baseline == nil || len(baseline.Checks) < len(gates) {
		return ""
	}
	var causes []string
	for _, check := range baseline.Checks {
		switch {
		case check.Exit == 0 && check.Tests.TestedNothing():
			causes = append(causes, check.Quoted()+" runs no test")
		case check.Colour == journal.CannotRun:
			causes = append(causes, check.String())
		default:
			return ""
		}
	}
	return strings.Join(causes, "; ")
}
