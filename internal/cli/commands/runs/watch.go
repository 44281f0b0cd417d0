package runs

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/show"
	"agent-team/internal/cli/usage"
	"agent-team/internal/fail"
)

func (g Group) watchCommand() *cobra.Command {
	return usage.WithJSON(g.watch, &cobra.Command{
		Use:     "watch [RUN]",
		Short:   "follow a run live; Ctrl-C leaves it going",
		Long:    "It shows the run from its start, and exits with the run's code when that ends.",
		Example: `team run --detach -f issue.md && team watch`,
	})
}

func (g Group) watch(ctx context.Context, args []string, asJSON bool) error {
	reader, err := g.Runs.Read(ctx, usage.Arg(args, 0))
	if err == nil {
		err = show.Events(ctx, g.IO, reader)
	}
	if err != nil {
		return err
	}
	if id := reader.Start.Run; reader.Status.Live() {
		g.IO.Say("run %s goes on; to stop it: team stop %s", id, id)
		if asJSON {
			err = show.Status(g.IO, reader.State, true)
		}
		return cmp.Or(err, fail.Exit(fail.Interrupted))
	}
	if reader.FixRun != "" {
		return g.watch(ctx, []string{reader.FixRun}, asJSON)
	}
	return show.Conclude(g.IO, g.Runs.WithCheckout(ctx, reader.State), asJSON)
}
