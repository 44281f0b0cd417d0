package show

import (
	"context"
	"sync"
	"time"

	"agent-team/internal/cli/console"
	"agent-team/internal/engine"
	"agent-team/internal/runstate"
)

// redraw is often enough for a clock of seconds and for a resize.
const redraw = 200 * time.Millisecond

// Events tells the run's events until it or ctx ends.
func Events(ctx context.Context, out console.Console, reader *runstate.Reader) error {
	told := 0
	return follow(ctx, out, reader, func() {
		asked := PersonRequest(reader.State)
		for _, e := range reader.Events[told:] {
			out.PrintEvent(e)
			if asked != nil && e.Call == asked {
				out.Screen.Println(Request(reader.Start.Run, asked))
			}
		}
		told = len(reader.Events)
	})
}

// Panel keeps the panel up for a run that this process drives, until the result is called.
func Panel(ctx context.Context, out console.Console, dir string) (done func()) {
	ctx, cancel := context.WithCancel(ctx)
	var drawing sync.WaitGroup
	if out.Screen.Draws() {
		drawing.Go(func() {
			if reader, err := engine.Read(dir); err == nil {
				_ = follow(ctx, out, reader, func() {}) // the engine reports a journal that has gone bad
			}
		})
	}
	return func() {
		cancel()
		drawing.Wait()
	}
}

// follow keeps the reader and the panel up to date until the run or ctx ends, and calls each before every frame.
func follow(ctx context.Context, out console.Console, reader *runstate.Reader, each func()) error {
	defer out.Screen.Clear()
	for {
		each()
		if !reader.Status.Live() {
			return nil
		}
		out.Screen.Show(reader.State)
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
