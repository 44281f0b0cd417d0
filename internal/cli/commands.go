package cli

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// root is every command, in the order of `team --help`.
func (a *app) root() *cobra.Command {
	root := family("team", "")
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Start here", a.initCommand(), a.runCommand(), a.statusCommand(), a.diffCommand(), a.undoCommand(),
		a.reviewCommand(), a.doctorCommand(), a.demoCommand())
	group("Runs", a.watchCommand(), a.boardCommand(), a.resumeCommand(), a.stopCommand(), a.applyCommand(),
		a.reportCommand(), a.runsCommand(), a.statsCommand(), a.cleanCommand())
	group("Steering a run", a.tellCommand(), a.retryCommand(), a.acceptCommand(), a.replanCommand(), a.pathCommand())
	group("In an agent session", a.nextCommand(), a.replyCommand(), a.execCommand())
	group("The team", a.askCommand(), family("roster", "see and change the members and their seats",
		a.rosterShowCommand(), a.rosterCheckCommand(), a.rosterAddCommand(), a.rosterRemoveCommand(),
		a.rosterEnableCommand(), a.rosterDisableCommand(), a.rosterAssignCommand(), a.rosterSchemaCommand(),
	), a.trustCommand())
	group("Squads", family("squad", "see and change the library of squads",
		a.squadListCommand(), a.squadShowCommand(), a.squadNewCommand(), a.squadRemoveCommand(), a.squadExplainCommand()))
	group("Pipelines", family("pipeline", "see and change the chains of roles",
		a.pipelineListCommand(), a.pipelineShowCommand(), a.pipelineNewCommand(), a.pipelineRemoveCommand()))
	group("Your shell", completionCommand())
	setup := family("setup", "take a step of install.sh", a.skillCommand(), a.permissionsCommand(), a.setupVendorsCommand())
	for _, cmd := range []*cobra.Command{a.completeCommand(), a.versionCommand(), setup, a.demoMemberCommand(), a.engineCommand()} {
		cmd.Hidden = true
		root.AddCommand(cmd)
	}

	root.SilenceErrors, root.SilenceUsage = true, true // fail.Report prints errors
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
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

// execute runs one command line. missing is why the home or the folder is unknown, which only help and version can do without.
func (a *app) execute(ctx context.Context, args []string, missing error) error {
	root := a.root()
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.HasSubCommands() || cmd.Name() == "version" {
			return nil
		}
		return missing
	}
	args = append([]string{}, args...) // cobra takes nil for os.Args
	switch arg(args, 0) {
	case "--version":
		args[0] = "version"
	case "help": // cobra's own exits 0 for an unknown command
		args = append(args[1:], "--help")
	case cobra.ShellCompRequestCmd, cobra.ShellCompNoDescRequestCmd:
		walk(root, a.addCompletions) // only now, since cobra keeps them for the life of the process
	}
	if cmd, _, err := root.Find(args); err == nil {
		args = joinOptionalNumbers(cmd.Flags(), args)
	}
	root.SetArgs(args)
	return root.ExecuteContext(ctx)
}

// joinOptionalNumbers lets a flag whose number may be left out take it as the next word, as in `--wait 30`.
func joinOptionalNumbers(flags *pflag.FlagSet, args []string) []string {
	for i := 0; i+1 < len(args) && args[i] != "--"; i++ {
		name, long := strings.CutPrefix(args[i], "--")
		flag := flags.Lookup(name)
		optional := long && flag != nil && flag.NoOptDefVal != "" && flag.Value.Type() == "float64"
		if _, err := strconv.ParseFloat(args[i+1], 64); optional && err == nil {
			args = slices.Replace(args, i, i+2, args[i]+"="+args[i+1])
		}
	}
	return args
}
