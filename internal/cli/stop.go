package cli

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/spf13/pflag"

	"agent-team/internal/run"
)

func stopCommand() command {
	return command{
		name: "stop", args: "[RUN]", summary: "stop a run and its agents; it can be resumed", maxArgs: 1,
		setup: func(flags *pflag.FlagSet) action {
			asJSON := jsonFlag(flags)
			return func(ctx context.Context, a *app, args []string) error {
				dir, err := a.findRun(ctx, arg(args, 0))
				if err != nil {
					return err
				}
				if err := a.stop(ctx, dir); err != nil {
					return err
				}
				reader, err := run.Read(dir)
				if err != nil {
					return err
				}
				return a.printStatus(reader.State, *asJSON)
			}
		},
	}
}

// stop returns once the run has no engine.
func (a *app) stop(ctx context.Context, dir string) error {
	if err := a.refuseInsideRun(); err != nil {
		return err
	}
	if err := run.Send(ctx, dir, run.Message{Kind: run.Stop}); errors.Is(err, run.ErrNotLive) {
		a.say("run %s is not running", filepath.Base(dir))
	} else if err != nil {
		return err
	}
	for ctx.Err() == nil && run.Live(dir) {
		time.Sleep(10 * time.Millisecond)
	}
	return ctx.Err()
}
