package show

import (
	"context"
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

	began, hasNews := time.Now(), false
	for reader.Status.Live() && !hasNews && time.Since(began).Seconds() < opts.Wait {
		pause := nextPoll
		hasNews = needsHost(reader.State, unshown())
		if hasNews {
			pause = followUpWait
		}
		time.Sleep(pause)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err := engine.Refresh(reader); err != nil {
			return err
		}
	}
	if opts.WithCheckout != nil && !reader.Status.Live() {
		reader.State = opts.WithCheckout(ctx, reader.State)
	}
	if opts.JSON {
		err = out.PrintJSON(newsOf(reader.State, unshown()))
	} else {
		printNews(out, reader.State, unshown(), opts.Since)
	}
	_ = os.WriteFile(cursor, []byte(strconv.Itoa(reader.Seq())), 0o600) // at worst, it is all shown again
	return err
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
