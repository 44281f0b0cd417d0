// Package start has the commands that a new user needs first.
package start

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/console"
	"agent-team/internal/cli/launch"
	"agent-team/internal/cli/lookup"
	"agent-team/internal/cli/rosters"
	"agent-team/internal/cli/show"
	"agent-team/internal/cli/usage"
	"agent-team/internal/git"
	"agent-team/internal/github"
	"agent-team/internal/view/report"
)

// Group is what these commands use.
type Group struct {
	IO       console.Console
	Place    lookup.Place
	Runs     lookup.Finder
	Rosters  rosters.Files
	Launcher launch.Launcher
}

// Commands returns them in the order of the help.
func (g Group) Commands() []*cobra.Command {
	return []*cobra.Command{
		g.initCommand(), g.runCommand(), g.statusCommand(), g.diffCommand(),
		g.undoCommand(), g.reviewCommand(), g.doctorCommand(), g.demoCommand(),
	}
}

func (g Group) statusCommand() *cobra.Command {
	return usage.WithJSON(g.status, &cobra.Command{
		Use:     "status [RUN]",
		Short:   "show where a run stands",
		Example: `team status --json | jq -r .status`,
	})
}

func (g Group) status(ctx context.Context, args []string, asJSON bool) error {
	reader, err := g.Runs.Read(ctx, usage.Arg(args, 0))
	if err != nil {
		return err
	}
	state := g.Runs.WithCheckout(ctx, reader.State)
	if asJSON {
		return show.Status(g.IO, state, true)
	}
	show.StandingWithHints(g.IO, report.StatusOf(state))
	return nil
}

func (g Group) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff [RUN [SUBTASK]]",
		Short: "show a run's change",
		Long: `Until the run has a result, this shows each subtask's work so far.
In a pipe, it is a patch for git apply.`,
		Example: `team diff --stat
team diff RUN api`,
	}
	flags := cmd.Flags()
	stat := flags.Bool("stat", false, "show only which files changed, and by how much")
	asJSON := usage.JSONFlag(flags)
	cmd.RunE = usage.WithContext(func(ctx context.Context, args []string) error {
		id, err := g.Runs.Changing(ctx, usage.Arg(args, 0))
		if err != nil {
			return err
		}
		reader, err := g.Runs.Read(ctx, id)
		if err != nil {
			return err
		}
		format := git.ForApplying
		if *stat {
			format = git.Stat
		} else if console.IsTerminal(g.IO.Stdout) || *asJSON {
			format = git.ForReading
		}
		diff := show.Diff
		if github.InAction(g.Place.Env) { // it uploads the patch
			diff = show.PublicDiff
		}
		result, err := diff(ctx, g.Place, reader.State, usage.Arg(args, 1), format)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return g.IO.PrintJSON(result)
		case !result.Complete && len(args) < 2 && len(result.Files) == 0:
			g.IO.Say("the run has saved no change")
		case !result.Complete && len(args) < 2:
			g.IO.Say("the run has no result; this is its work so far")
		}
		if format == git.ForApplying { // byte for byte, or it would not apply
			_, err = io.WriteString(g.IO.Stdout, result.Diff)
			return err
		}
		g.IO.Print("%s", result.Diff)
		return nil
	})
	return cmd
}
