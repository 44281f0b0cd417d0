package task

import (
	"context"
	"errors"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/workflow/untested"
)

// baseline is the project's own gates on the user's files, so that nobody is blamed for one that was red already.
type baseline struct {
	done chan struct{}
	gate *journal.Gate // once done; nil when the project has no gate
	err  error
}

// beginBaseline takes the baseline while the planner thinks. The function that it returns ends it, if it is still going.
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

// awaitBaseline returns once a gate can count, or with why none can.
func (g *gatekeeper) awaitBaseline(ctx context.Context) error {
	if g.before == nil { // the run has its result, and only reconciles it
		return nil
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-g.before.done:
		return g.baselineFailure()
	}
}

// baselineFailure is why the baseline could not be taken, if that is known yet. Each caller gets a Halt of its own.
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

// onBase is the baseline as far as it is known.
func (g *gatekeeper) onBase() *journal.Gate {
	if !g.baselineKnown() || g.before.gate == nil {
		return &journal.Gate{}
	}
	return g.before.gate
}

// redCommands are the project's gates that were red before the run.
func (g *gatekeeper) redCommands() []string { return g.onBase().Commands(journal.RedBefore) }

// redBefore is the baseline with only the commands that were red.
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
