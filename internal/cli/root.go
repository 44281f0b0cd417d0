package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/commands/members"
	"agent-team/internal/cli/commands/pipelines"
	"agent-team/internal/cli/commands/runs"
	"agent-team/internal/cli/commands/session"
	"agent-team/internal/cli/commands/setup"
	"agent-team/internal/cli/commands/squads"
	"agent-team/internal/cli/commands/start"
	"agent-team/internal/cli/commands/steer"
	"agent-team/internal/cli/launch"
	"agent-team/internal/cli/usage"
	"agent-team/internal/fail"
)

// root is every command, in the order of `team help all`.
func (a *app) root() *cobra.Command {
	root := usage.Family("team", "")
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	launcher := launch.New(a.place, a.io)
	group("Start here", start.Group{
		IO: a.io, Place: a.place, Runs: a.runs, Rosters: a.rosters, Launcher: launcher,
	}.Commands()...)
	group("Runs", runs.Group{
		IO: a.io, Place: a.place, Runs: a.runs, Rosters: a.rosters, Launcher: launcher, Team: a.captured,
	}.Commands()...)
	group("Steering a run", steer.Group{IO: a.io, Place: a.place, Runs: a.runs, Launcher: launcher}.Commands()...)
	group("In an agent session", session.Group{IO: a.io, Place: a.place, Runs: a.runs}.Commands()...)
	group("The team", members.Group{IO: a.io, Place: a.place, Rosters: a.rosters}.Commands()...)
	group("Squads", squads.Group{IO: a.io, Place: a.place, Rosters: a.rosters}.Commands()...)
	group("Pipelines", pipelines.Group{IO: a.io, Rosters: a.rosters}.Commands()...)
	group("Your shell", completionCommand())

	hidden := setup.Group{IO: a.io, Place: a.place, Rosters: a.rosters, Enable: a.enable}.Commands()
	hidden = append(hidden, a.completeCommand(), a.versionCommand(), a.demoMemberCommand(), a.engineCommand())
	for _, cmd := range hidden {
		cmd.Hidden = true
		root.AddCommand(cmd)
	}

	root.AddCommand(helpAllCommand())

	root.SilenceErrors, root.SilenceUsage = true, true // fail.Report prints errors
	root.SetOut(a.io.Stdout)
	root.SetErr(a.io.Stderr)
	root.SetHelpTemplate(helpTemplate)
	root.SetFlagErrorFunc(flagError)
	walk(root, func(cmd *cobra.Command) {
		cmd.Args = refuseExtraArgs
		cmd.DisableFlagsInUseLine = true
		cmd.Flags().SortFlags = false
		cmd.Flags().BoolP("help", "h", false, "show this help")
	})
	return root
}

func walk(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, child := range cmd.Commands() {
		walk(child, visit)
	}
}

// refuseExtraArgs allows as many arguments as the command's Use line shows.
func refuseExtraArgs(cmd *cobra.Command, args []string) error {
	most := len(usage.Placeholders(cmd))
	if len(args) <= most || strings.Contains(cmd.Use, "...") || cmd.HasSubCommands() {
		return nil
	}
	return fail.Usage("unexpected argument %q", args[most]).Hint("usage: %s", cmd.UseLine())
}
