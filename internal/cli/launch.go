package cli

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"sync"

	"github.com/spf13/pflag"

	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/workflow"
)

// manner is how a command that sets an engine going stays with it.
type manner struct {
	session, detach, json bool
	wait                  float64

	flags        *pflag.FlagSet
	budget       float64
	maxCalls     int
	waitForReset bool
}

func (m *manner) addFlags(flags *pflag.FlagSet) {
	m.flags = flags
	flags.Float64Var(&m.budget, "budget", 0, "start no new call once the run has cost `USD` in all")
	flags.IntVar(&m.maxCalls, "max-calls", 0, "start no new call once the run has made `N` in all")
	flags.BoolVar(&m.waitForReset, "wait-for-reset", false, "when limits leave nobody, sleep until one resets")
	flags.BoolVar(&m.detach, "detach", false, "leave the engine in the background, and return at once")
	flags.BoolVar(&m.session, "session", false, "let the calling agent session lead: detach, and go on as team next does")
	flags.Float64Var(&m.wait, "wait", defaultWait, "under --session, the most `SECONDS` to wait for news")
	flags.BoolVar(&m.json, "json", false, jsonUsage)
}

// amend returns options with what the flags ask for.
func (m *manner) amend(options journal.Options) (journal.Options, error) {
	if m.flags.Changed("budget") {
		if options.BudgetUSD = &m.budget; !(m.budget > 0) || math.IsInf(m.budget, 0) {
			return options, fail.Usage("--budget must be more than 0")
		}
	}
	if m.flags.Changed("max-calls") {
		if options.MaxCalls = m.maxCalls; m.maxCalls < 1 {
			return options, fail.Usage("--max-calls must be 1 or more")
		}
	}
	options.Session, options.WaitForReset = options.Session || m.session, options.WaitForReset || m.waitForReset
	return options, nil
}

// launch sets the run's engine going, here or in the background, and closes r.
func (a *app) launch(ctx context.Context, p workflow.Parts, how manner) error {
	r := p.Run
	if !how.detach && !r.Options.Session {
		defer r.Close()
		if err := a.drive(ctx, p); err != nil {
			return err
		}
		return a.conclude(stateOf(r), how.json)
	}
	self, err := os.Executable()
	if err == nil {
		err = r.Detach([]string{self, "engine", r.Run})
	}
	if r.Close(); err != nil {
		return err
	}
	if !how.detach {
		return a.next(ctx, r.Dir, nextFlags{wait: how.wait, since: -1, json: how.json})
	}
	if how.json {
		return a.printStatus(stateOf(r), true)
	}
	a.print("%s\n", r.Run)
	a.say("hint: see how far it is: team status %s", r.Run)
	return nil
}

func (a *app) drive(ctx context.Context, p workflow.Parts) error {
	r := p.Run
	defer a.showPanel(ctx, r.Dir)()
	asking, done := context.WithCancel(ctx)
	var person sync.WaitGroup
	person.Go(func() { a.attend(asking, r) })
	defer person.Wait()
	defer done()
	return driveByKind(ctx, p)
}

// conclude prints where a run that has ended stands, and ends with its exit code.
func (a *app) conclude(state *runstate.State, asJSON bool) error {
	if state.Pipeline() != nil && !asJSON {
		a.concludePipeline(state)
	} else if state.Answer != "" && state.Result == nil && !asJSON {
		a.print("%s\n", state.Answer) // alone on stdout, for a pipe
		a.say("the answer is saved in %s", filepath.Join(state.Dir, "ANSWER.md"))
	} else if err := a.printStatus(state, asJSON); err != nil {
		return err
	}
	a.sayEach("hint", state.Hints)
	return fail.Exit(state.Exit)
}
