package cli

import (
	"context"

	"github.com/spf13/cobra"

	"agent-team/internal/engine"
	"agent-team/internal/history"
	"agent-team/internal/workflow"
)

func (a *app) engineCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "engine RUN", Short: "drive a run that was handed over by --detach or --session"}
	cmd.RunE = withContext(func(ctx context.Context, args []string) error {
		dir, err := history.Find(a.home, arg(args, 0))
		if err != nil {
			return err
		}
		r, err := engine.Adopt(ctx, a.world(), dir)
		if err != nil {
			return err
		}
		defer r.Close()
		return driveByKind(ctx, workflow.PartsOf(ctx, r))
	})
	return cmd
}
