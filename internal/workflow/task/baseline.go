package task

import (
	"context"
	"errors"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/workflow/untested"
)

// baseline is the outcome of the project's gates on the files without any work. It shows which gates were red
// already, so that no member is blamed for them.
type baseline struct {
	done chan struct{}
	// gate is set once done is closed. It stays nil if the project has no gates.
	gate *journal.Gate
	err  error
}

// beginBaseline runs the baseline in the background, while the plan is being made. The function that it returns
// cancels the baseline if it is still running.
func (g *gatekeeper) beginBaseline(ctx context.Context) (end func()) {
	ctx, cancel := context.WithCancel(ctx)
	g.before = &baseline{done: make(chan struct{})}
	go func() {
		defer close(g.before.done)
		g.before.gate, g.before.err = g.checks.Baseline(ctx)
	}()
	return func() {
		cancel()
		<-g.before.done
	}
}

// awaitBaseline waits for the baseline, without which no gate's result can be judged. It returns the error that
// kept the baseline from being taken, if there is one.
func (g *gatekeeper) awaitBaseline(ctx context.Context) error {
	// No baseline is begun when a finished result is only being merged with the user's files.
	if g.before == nil {
		return nil
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-g.before.done:
		return g.baselineFailure()
	}
}

// baselineFailure returns the error that ended the baseline, or nil if it succeeded or is still running. A Halt is
// copied, because callers add hints to it.
func (g *gatekeeper) baselineFailure() error {
	if !g.baselineKnown() {
		return nil
	}
	if halt, ok := errors.AsType[*engine.Halt](g.before.err); ok {
		own := *halt
		own.Hints = slices.Clone(halt.Hints)
		return &own
	}
	return g.before.err
}

func (g *gatekeeper) baselineKnown() bool {
	if g.before == nil {
		return false
	}
	select {
	case <-g.before.done:
		return true
	default:
		return false
	}
}

// onBase returns the baseline's gate without waiting. It is empty while the baseline is still running.
func (g *gatekeeper) onBase() *journal.Gate {
	if !g.baselineKnown() || g.before.gate == nil {
		return &journal.Gate{}
	}
	return g.before.gate
}

// redCommands are the project's gates that were red before the run.
func (g *gatekeeper) redCommands() []string { return g.onBase().Commands(journal.RedBefore) }

// redBefore returns the baseline's gate with only the commands that were red or had failing tests.
func (g *gatekeeper) redBefore() *journal.Gate {
	passed := func(c journal.Check) bool { return c.Colour != journal.RedBefore && len(c.Tests.OldFailures()) == 0 }
	return &journal.Gate{Checks: slices.DeleteFunc(slices.Clone(g.onBase().Checks), passed)}
}

// stopIfUntestable stops, before any executor is paid, a run whose result could not be tested.
func (g *gatekeeper) stopIfUntestable(ctx context.Context) error {
	work := untested.Work{Task: g.start.Task}
	p := g.agreed.plan
	work.Tests = []string{p.IntegrationTest}
	for _, s := range p.Subtasks {
		if changesFiles(s) {
			work.Files, work.Tests = append(work.Files, s.Files...), append(work.Tests, s.Test)
		}
	}
	if !slices.ContainsFunc(p.Subtasks, changesFiles) {
		return nil
	}
	if g.baselineKnown() {
		work.Baseline = g.before.gate
	}
	return untested.Stop(ctx, g.log, g.checks, work)
}
