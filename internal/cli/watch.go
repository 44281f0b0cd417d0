package cli

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/plain"
	"agent-team/internal/runstate"
)

// redraw is often enough for a clock of seconds and for a resize.
const redraw = 200 * time.Millisecond

func (a *app) watchCommand() *cobra.Command {
	return withJSON(a.watch, &cobra.Command{
		Use:     "watch [RUN]",
		Short:   "follow a run live; Ctrl-C leaves it going",
		Long:    "It shows the run from its start, and exits with the run's code when that ends.",
		Example: `team run --detach -f issue.md && team watch`,
	})
}

func (a *app) watch(ctx context.Context, args []string, asJSON bool) error {
	reader, err := a.readRun(ctx, arg(args, 0))
	if err == nil {
		err = a.tellEvents(ctx, reader)
	}
	if err != nil {
		return err
	}
	if id := reader.Start.Run; reader.Status.Live() {
		a.say("run %s goes on; to stop it: team stop %s", id, id)
		if asJSON {
			err = a.printStatus(reader.State, true)
		}
		return cmp.Or(err, fail.Exit(fail.Interrupted))
	}
	return a.conclude(reader.State, asJSON)
}

// tellEvents tells the run's events until it or ctx ends.
func (a *app) tellEvents(ctx context.Context, reader *runstate.Reader) error {
	told := 0
	return a.follow(ctx, reader, func() {
		asked := personRequest(reader.State)
		for _, e := range reader.Events[told:] {
			if a.printEvent(e); asked != nil && e.Call == asked {
				a.screen.Println(plain.Text(describeRequest(reader.Start.Run, requestOf(e), false, false)))
			}
		}
		told = len(reader.Events)
	})
}

// showPanel keeps the panel up for a run that this process drives, until the result is called.
func (a *app) showPanel(ctx context.Context, dir string) (done func()) {
	ctx, cancel := context.WithCancel(ctx)
	var drawing sync.WaitGroup
	if a.screen.Draws() {
		drawing.Go(func() {
			if reader, err := engine.Read(dir); err == nil {
				_ = a.follow(ctx, reader, func() {}) // the engine reports a journal that has gone bad
			}
		})
	}
	return func() {
		cancel()
		drawing.Wait()
	}
}

// follow keeps the reader and the panel up to date until the run or ctx ends, and calls each before every frame.
func (a *app) follow(ctx context.Context, reader *runstate.Reader, each func()) error {
	defer a.screen.Clear()
	for {
		if each(); !reader.Status.Live() {
			return nil
		}
		a.screen.Show(reader.State)
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(redraw):
		}
		if err := engine.Refresh(reader); err != nil {
			return err
		}
	}
}
