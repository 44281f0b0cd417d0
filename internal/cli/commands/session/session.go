// Package session has the commands with which an agent session hosts a run.
package session

import (
	"context"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/console"
	"agent-team/internal/cli/lookup"
	"agent-team/internal/cli/show"
	"agent-team/internal/cli/usage"
)

// Group is what these commands use.
type Group struct {
	IO    console.Console
	Place lookup.Place
	Runs  lookup.Finder
}

// Commands returns them in the order of the help.
func (g Group) Commands() []*cobra.Command {
	return []*cobra.Command{g.nextCommand(), g.replyCommand(), g.execCommand()}
}

func (g Group) nextCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "next [RUN]",
		Short: "wait for news of a run, and show what to do",
		Long:  "It returns on a verdict, a setback, a new request or the run's end. Open requests are always shown.",
		Example: `team next --wait 0
team next RUN --since 0 --json`,
	}
	flags := cmd.Flags()
	opts := show.NextOptions{WithCheckout: g.Runs.WithCheckout}
	flags.Float64Var(&opts.Wait, "wait", show.DefaultWait, "the most `SECONDS` to wait")
	flags.IntVar(&opts.Since, "since", show.Unshown, "show the events after `SEQ`, whether or not they were shown")
	flags.BoolVar(&opts.JSON, "json", false, usage.JSONHelp)
	cmd.RunE = usage.WithContext(func(ctx context.Context, args []string) error {
		dir, err := g.Runs.Find(ctx, usage.Arg(args, 0), lookup.ToLook)
		if err != nil {
			return err
		}
		return show.Next(ctx, g.IO, dir, opts)
	})
	return cmd
}
