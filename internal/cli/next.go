package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"agent-team/internal/agent/backend"
	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
)

const (
	// defaultWait is under the 120 s that Claude Code gives a command.
	defaultWait = 100
	nextPoll    = 15 * time.Millisecond
	// gather lets what follows at once from one piece of news be told with it.
	gather = 40 * time.Millisecond
)

type nextFlags struct {
	wait  float64
	since int // -1 for whatever was not shown yet
	json  bool
}

func (a *app) nextCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "next [RUN]",
		Short: "wait for news of a run, and show what to do",
		Long:  "It returns on a verdict, a setback, a new request or the run's end. Open requests are always shown.",
		Example: `team next --wait 0
team next RUN --since 0 --json`,
	}
	flags := cmd.Flags()
	var f nextFlags
	flags.Float64Var(&f.wait, "wait", defaultWait, "the most `SECONDS` to wait")
	flags.IntVar(&f.since, "since", -1, "show the events after `SEQ`, whether or not they were shown")
	flags.BoolVar(&f.json, "json", false, jsonUsage)
	cmd.RunE = withContext(func(ctx context.Context, args []string) error {
		dir, err := a.findRun(ctx, arg(args, 0), toLook)
		if err != nil {
			return err
		}
		return a.next(ctx, dir, f)
	})
	return cmd
}

func (a *app) next(ctx context.Context, dir string, f nextFlags) error {
	reader, err := engine.Read(dir)
	if err != nil {
		return err
	}
	cursor := filepath.Join(dir, "shown")
	shown, _ := os.ReadFile(cursor) // without it, nothing has been shown
	if f.since < 0 {
		f.since, _ = strconv.Atoi(string(shown))
	}
	unshown := func() []journal.Event { return reader.Events[min(max(f.since, 0), len(reader.Events)):] }

	began, woken := time.Now(), false
	for reader.Status.Live() && !woken && time.Since(began).Seconds() < f.wait {
		pause := nextPoll
		if woken = worthWaking(reader.State, unshown()); woken {
			pause = gather
		}
		if time.Sleep(pause); ctx.Err() != nil {
			return ctx.Err()
		}
		if err := engine.Refresh(reader); err != nil {
			return err
		}
	}
	if f.json {
		err = a.printJSON(newsOf(reader.State, unshown()))
	} else {
		a.printNews(reader.State, unshown(), f.since)
	}
	_ = os.WriteFile(cursor, []byte(strconv.Itoa(reader.Seq())), 0o600) // at worst, it is all shown again
	return err
}

// worthWaking reports whether the events are worth a turn of the host's.
func worthWaking(s *runstate.State, events []journal.Event) bool {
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
			if approved = e.Verdict.Word == "approve"; !approved && !byHost(s, e) {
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
			if e.Seq == s.Seq() || e.Type != journal.Ended { // an end that was resumed is old news
				return true
			}
		}
	}
	return false
}
