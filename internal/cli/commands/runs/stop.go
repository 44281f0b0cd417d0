package runs

import (
	"context"
	"errors"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/lookup"
	"agent-team/internal/cli/show"
	"agent-team/internal/cli/usage"
	"agent-team/internal/engine"
	"agent-team/internal/fail"
)

func (g Group) stopCommand() *cobra.Command {
	return usage.WithJSON(g.stop, &cobra.Command{
		Use:   "stop [RUN]",
		Short: "stop a run and its agents; it can be resumed",
	})
}

func (g Group) stop(ctx context.Context, args []string, asJSON bool) error {
	dir, err := g.Runs.Find(ctx, usage.Arg(args, 0), lookup.ToLook)
	if err != nil {
		return err
	}
	if err := g.stopEngine(ctx, dir); err != nil {
		return err
	}
	reader, err := engine.Read(dir)
	if err != nil {
		return err
	}
	return show.Status(g.IO, g.Runs.WithCheckout(ctx, reader.State), asJSON)
}

// stopEngine returns once the run has no engine.
func (g Group) stopEngine(ctx context.Context, dir string) error {
	if err := g.Place.RefuseInsideRun(); err != nil {
		return err
	}
	if err := engine.Send(ctx, dir, engine.Message{Kind: engine.Stop}); errors.Is(err, engine.ErrNotLive) {
		g.IO.Say("run %s is not running", filepath.Base(dir))
	} else if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fail.New(fail.Failed, "%w", err).
			Hint("to stop it without writing to the disk, kill the process whose id is in %s", engine.LockPath(dir))
	} else if err != nil {
		return err
	}
	for ctx.Err() == nil && engine.Live(dir) {
		time.Sleep(10 * time.Millisecond)
	}
	return ctx.Err()
}
