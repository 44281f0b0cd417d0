package cli

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"agent-team/internal/engine"
)

func (a *app) stopCommand() *cobra.Command {
	return withJSON(a.stop, &cobra.Command{
		Use:   "stop [RUN]",
		Short: "stop a run and its agents; it can be resumed",
	})
}

func (a *app) stop(ctx context.Context, args []string, asJSON bool) error {
	dir, err := a.findRun(ctx, arg(args, 0), toLook)
	if err != nil {
		return err
	}
	if err := a.stopEngine(ctx, dir); err != nil {
		return err
	}
	reader, err := engine.Read(dir)
	if err != nil {
		return err
	}
	return a.printStatus(reader.State, asJSON)
}

// stopEngine returns once the run has no engine.
func (a *app) stopEngine(ctx context.Context, dir string) error {
	if err := a.refuseInsideRun(); err != nil {
		return err
	}
	if err := engine.Send(ctx, dir, engine.Message{Kind: engine.Stop}); errors.Is(err, engine.ErrNotLive) {
		a.say("run %s is not running", filepath.Base(dir))
	} else if err != nil {
		return err
	}
	for ctx.Err() == nil && engine.Live(dir) {
		time.Sleep(10 * time.Millisecond)
	}
	return ctx.Err()
}
