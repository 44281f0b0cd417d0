package launch

import (
	"math"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/show"
	"agent-team/internal/cli/usage"
	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
)

// Options are the flags of every command that can set an engine going.
type Options struct {
	Session, Detach, JSON bool
	Wait                  float64 // in seconds
	Limits                journal.Limits
}

// AddFlags declares them, and has the command refuse a limit that makes no sense before it does anything.
func (o *Options) AddFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	budget := flags.Float64("budget", 0, "start no new call once the run has cost `USD` in all")
	flags.IntVar(&o.Limits.MaxCalls, "max-calls", 0, "start no new call once the run has made `N` in all")
	maxTime := flags.String("max-time", "", "start no new call once the run has taken `DURATION` in all, such as 45m")
	flags.BoolVar(&o.Limits.WaitForReset, "wait-for-reset", false, "when limits leave nobody, sleep until one resets")
	flags.BoolVar(&o.Detach, "detach", false, "leave the engine in the background, and return at once")
	flags.BoolVar(&o.Session, "session", false,
		"let the calling agent session lead: detach, and go on as team next does")
	flags.Float64Var(&o.Wait, "wait", show.DefaultWait, "under --session, the most `SECONDS` to wait for news")
	flags.BoolVar(&o.JSON, "json", false, usage.JSONHelp)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if flags.Changed("budget") {
			if *budget <= 0 || math.IsNaN(*budget) || math.IsInf(*budget, 0) {
				return fail.Usage("--budget must be more than 0")
			}
			o.Limits.BudgetUSD = budget
		}
		if flags.Changed("max-calls") && o.Limits.MaxCalls < 1 {
			return fail.Usage("--max-calls must be 1 or more")
		}
		if flags.Changed("max-time") {
			limit, err := roster.ParseDuration(*maxTime)
			if err != nil || limit <= 0 {
				return fail.Usage("--max-time must be a duration such as 90s, 45m or 2h, not %q", *maxTime)
			}
			o.Limits.MaxTime = limit
		}
		return nil
	}
}

// amend returns a run's options with what the flags ask for.
func (o Options) amend(options journal.Options) journal.Options {
	options.Session = options.Session || o.Session
	return options.With(o.Limits)
}
