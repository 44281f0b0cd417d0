package cli

import (
	"context"

	"github.com/spf13/pflag"

	"agent-team/internal/engine"
	"agent-team/internal/history"
	"agent-team/internal/workflow"
)

func engineCommand() command {
	return command{
		name: "engine", args: "RUN", summary: "drive a run that was handed over by --detach or --session", maxArgs: 1,
		setup: func(*pflag.FlagSet) action {
			return func(ctx context.Context, a *app, args []string) error {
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
			}
		},
	}
}
