package show

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/cli/console"
	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

const (
	// DefaultWait is under the 120 s that Claude Code gives a command.
	DefaultWait = 100
	nextPoll    = 15 * time.Millisecond
	// followUpWait is how long to wait after a piece of news, so that the events that follow at once are shown with it.
	followUpWait = 40 * time.Millisecond
	// nextStepWait is how long news is held back while no request is open and no member has been called since.
	nextStepWait = 10 * time.Second
)

// Unshown, as NextOptions.Since, stands for whatever was not shown yet.
const Unshown = -1

// NextOptions are the flags of team next.
type NextOptions struct {
	Wait  float64 // in seconds
	Since int     // the number of the last event to leave out
	JSON  bool

	// WithCheckout reads from the user's files what is applied. It is nil where the run cannot have ended long ago.
	WithCheckout func(context.Context, *runstate.State) *runstate.State
}

// Next waits for news of the run in dir, and prints it with the open requests.
func Next(ctx context.Context, out console.Console, dir string, opts NextOptions) error {
	reader, err := engine.Read(dir)
	if err != nil {
		return err
	}
	cursor := filepath.Join(dir, "shown")
	shown, _ := os.ReadFile(cursor) // without it, nothing has been shown
	if opts.Since < 0 {
		opts.Since, _ = strconv.Atoi(string(shown))
	}
	unshown := func() []journal.Event { return reader.Events[min(max(opts.Since, 0), len(reader.Events)):] }

	wait := time.Duration(min(opts.Wait, math.MaxInt32) * float64(time.Second))
	deadline := time.Now().Add(wait)
	until := func(done func() bool) error {
		for reader.Status.Live() && !done() && time.Now().Before(deadline) {
			if err := pause(ctx, reader, nextPoll); err != nil {
				return err
			}
		}
		return nil
	}
	err = until(func() bool { return needsHost(reader.State, unshown()) || len(reader.WithdrawnSince(opts.Since)) > 0 })
	if err == nil { // the engine may be about to ask something, and a second command would cost the host a turn
		patience := time.Now().Add(nextStepWait)
		err = until(func() bool { return hasNextStep(reader.State) || time.Now().After(patience) })
	}
	if err == nil && reader.Status.Live() && time.Now().Before(deadline) {
		err = pause(ctx, reader, followUpWait)
	}
	if err != nil {
		return err
	}
	if opts.WithCheckout != nil && !reader.Status.Live() {
		reader.State = opts.WithCheckout(ctx, reader.State)
	}
	if opts.JSON {
		err = out.PrintJSON(newsOf(reader.State, unshown(), opts.Since))
	} else {
		printNews(out, reader.State, unshown(), opts.Since)
	}
	_ = os.WriteFile(cursor, []byte(strconv.Itoa(reader.Seq())), 0o600) // at worst, it is all shown again
	return err
}

func pause(ctx context.Context, reader *runstate.Reader, d time.Duration) error {
	time.Sleep(d)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return engine.Refresh(reader)
}

// hasNextStep reports whether the run has got as far as a request, a wait for a limit, or a call since its latest news.
func hasNextStep(s *runstate.State) bool {
	for _, e := range slices.Backward(s.Events) {
		switch e.Type {
		case journal.CallStarted, journal.Paused:
			return true
		case journal.CallFinished, journal.CallFailed, journal.Gated, journal.Judged, journal.Settled, journal.Replanned:
			return len(s.Requests()) > 0
		}
	}
	return len(s.Requests()) > 0
}

// needsHost reports whether the host session should see the events now, which costs it a turn.
func needsHost(s *runstate.State, events []journal.Event) bool {
	approved := false
	for _, e := range events {
		switch e.Type {
		case journal.CallStarted, journal.Asked:
			open := slices.ContainsFunc(s.Requests(), func(o journal.Event) bool { return o.Seq == e.Seq })
			if open || approved && e.Call.Mode == backend.Worker {
				return true
			}
		case journal.Judged:
			// An approval is told with the start of the work, which follows it.
			approved = e.Verdict.Word == "approve"
			if !approved && !byHost(s, e) {
				return true
			}
		case journal.Gated:
			if e.Gate.Colour != journal.Green {
				return true
			}
		case journal.Settled:
			// When all that is left is the host's, it must be free to hear from its subagents.
			wentWell := e.Outcome.Status.Passed() || e.Outcome.Status == journal.Done
			if !wentWell || len(s.Requests()) > 0 && !busyElsewhere(s) {
				return true
			}
		case journal.CallFailed, journal.Contested, journal.Ended:
			if e.Seq == s.Seq() || e.Type != journal.Ended { // an earlier end, since resumed, does not count
				return true
			}
		}
	}
	return false
}
