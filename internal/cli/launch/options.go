package launch

import (
	"math"

	"github.com/spf13/pflag"

	"agent-team/internal/cli/show"
	"agent-team/internal/cli/usage"
	"agent-team/internal/fail"
	"agent-team/internal/journal"
)

// Options are the flags of every command that can set an engine going.
type Options struct {
	Session, Detach, JSON bool
	Wait                  float64

	flags        *pflag.FlagSet
	budget       float64
	maxCalls     int
	waitForReset bool
}

// AddFlags declares them.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	o.flags = flags
	flags.Float64Var(&o.budget, "budget", 0, "start no new call once the run has cost `USD` in all")
	flags.IntVar(&o.maxCalls, "max-calls", 0, "start no new call once the run has made `N` in all")
	flags.BoolVar(&o.waitForReset, "wait-for-reset", false, "when limits leave nobody, sleep until one resets")
	flags.BoolVar(&o.Detach, "detach", false, "leave the engine in the background, and return at once")
	flags.BoolVar(&o.Session, "session", false, "let the calling agent session lead: detach, and go on as team next does")
	flags.Float64Var(&o.Wait, "wait", show.DefaultWait, "under --session, the most `SECONDS` to wait for news")
	flags.BoolVar(&o.JSON, "json", false, usage.JSONHelp)
}

// Amend returns options with what the flags ask for.
func (o *Options) Amend(options journal.Options) (journal.Options, error) {
	if o.flags.Changed("budget") {
		if options.BudgetUSD = &o.budget; !(o.budget > 0) || math.IsInf(o.budget, 0) {
			return options, fail.Usage("--budget must be more than 0")
		}
	}
	if o.flags.Changed("max-calls") {
		if options.MaxCalls = o.maxCalls; o.maxCalls < 1 {
			return options, fail.Usage("--max-calls must be 1 or more")
		}
	}
	options.Session, options.WaitForReset = options.Session || o.Session, options.WaitForReset || o.waitForReset
	return options, nil
}
