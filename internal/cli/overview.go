package cli

import (
	"fmt"
	"io"
)

type group struct {
	title    string // "" hides the group
	commands []command
}

// groups is every command, in the order of `team --help`.
func groups() []group {
	return []group{
		{"Start here", []command{initCommand(), runCommand(), statusCommand(), diffCommand(), undoCommand(), reviewCommand(), doctorCommand(), demoCommand()}},
		{"Runs", []command{watchCommand(), boardCommand(), resumeCommand(), stopCommand(), applyCommand(), reportCommand(), runsCommand(), statsCommand(), cleanCommand()}},
		{"Steering a run", []command{tellCommand(), retryCommand(), acceptCommand(), replanCommand(), pathCommand()}},
		{"In an agent session", []command{nextCommand(), replyCommand(), execCommand()}},
		{"The team", append([]command{askCommand()}, rosterCommands()...)},
		{"Squads", squadCommands()},
		{"Pipelines", pipelineCommands()},
		{"Your shell", []command{completionCommand()}},
		{"", []command{completeCommand(), versionCommand()}},
		{"", append(setupCommands(), setupVendorsCommand(), demoMemberCommand(), engineCommand())},
	}
}

func commands() []command {
	var all []command
	for _, g := range groups() {
		all = append(all, g.commands...)
	}
	return all
}

func printOverview(w io.Writer) {
	fmt.Fprint(w, `team runs a coding task as a team of models: planned, audited, executed in
parallel worktrees, verified by an independent model, and only then applied.

  team run "add a --json flag to the list command, with tests"
`)
	for _, g := range groups() {
		if g.title != "" {
			fmt.Fprintf(w, "\n%s:\n", g.title)
			printCommands(w, g.commands)
		}
	}
	fmt.Fprint(w, `
RUN defaults to this project's latest. For a command's flags: team COMMAND --help
Exit codes: 0 done, 1 failed, 2 wrong call or bad roster, 3 needs a person, 130 interrupted.
`)
}

func printCommands(w io.Writer, list []command) {
	for _, c := range list {
		fmt.Fprintf(w, "  %-16s %s\n", c.name, c.summary)
	}
}
