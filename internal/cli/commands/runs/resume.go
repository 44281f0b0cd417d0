package runs

import (
	"context"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/launch"
	"agent-team/internal/cli/lookup"
	"agent-team/internal/cli/show"
	"agent-team/internal/cli/usage"
	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/workflow"
)

func (g Group) resumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume [RUN]",
		Short: "go on with a stopped or unverified run, repeating no finished call",
		Example: `team resume --budget 10
team resume RUN --wait-for-reset --detach`,
	}
	flags := cmd.Flags()
	noSession := flags.Bool("no-session", false, "go on without the host session: every member runs through its CLI")
	var opts launch.Options
	opts.AddFlags(cmd)
	cmd.RunE = usage.WithContext(func(ctx context.Context, args []string) error {
		if *noSession && opts.Session {
			return fail.Usage("--session and --no-session exclude each other")
		}
		if *noSession {
			if err := g.stopIfHosted(ctx, usage.Arg(args, 0)); err != nil {
				return err
			}
		}
		r, err := g.Runs.Open(ctx, usage.Arg(args, 0))
		if err != nil {
			return err
		}
		if status := lookup.StateOf(r).Status; status == journal.Done || status == journal.Failed {
			defer r.Close()
			g.IO.Say("run %s has ended (%s), so there is nothing to resume", r.Run, status)
			return show.Conclude(g.IO, g.Runs.WithCheckout(ctx, lookup.StateOf(r)), opts.JSON)
		}
		r.Options.Session = r.Options.Session && !*noSession
		return g.Launcher.Resume(ctx, r, opts, func(workflow.Parts) error { return nil })
	})
	return cmd
}

// stopIfHosted ends an engine that is waiting for a session which will not come back.
func (g Group) stopIfHosted(ctx context.Context, id string) error {
	reader, err := g.Runs.Read(ctx, id)
	if err != nil || !reader.Start.Options.Session || !reader.Status.Live() {
		return err
	}
	return g.stopEngine(ctx, reader.Dir)
}
