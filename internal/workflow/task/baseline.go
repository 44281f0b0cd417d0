package task

import (
	"context"
	"errors"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
)

// baseline is the project's own gates on the user's files, so that nobody is blamed for one that was red already.
type baseline struct {
	done chan struct{}
	gate *journal.Gate // once done; nil when the project has no gate
	err  error
}

// beginBaseline takes the baseline while the planner thinks. The function that it returns ends it, if it is still going.
func (g *gatekeeper) beginBaseline(ctx context.Context, ahead *workspace.Ahead) (end func()) {
	ctx, cancel := context.WithCancel(ctx)
	g.before = &baseline{done: make(chan struct{})}
	go func() {
		defer close(g.before.done)
		g.before.err = ahead.WithBaseline(func(space *workspace.Workspace) (err error) {
			g.before.gate, err = g.gateBase(ctx, space)
			return err
		})
	}()
	return func() {
		cancel()
		<-g.before.done
	}
}

// takeBaseline is for a command that has nothing else to do meanwhile.
func (g *gatekeeper) takeBaseline(ctx context.Context) (err error) {
	g.before = &baseline{done: make(chan struct{})}
	defer close(g.before.done)
	g.before.gate, err = g.gateBase(ctx, g.space)
	return err
}

func (g *gatekeeper) gateBase(ctx context.Context, space *workspace.Workspace) (*journal.Gate, error) {
	if err := g.trees.Project.FindCommands(ctx); err != nil {
		return nil, err
	}
	commands := unscoped(g.run.Roster.Project.Gates) // for the others, see wasRed
	if len(commands) == 0 {
		if _, ran := g.run.Scope(journal.Baseline).Finished("gate"); !ran {
			return nil, nil
		}
	}
	return workspace.Gate(ctx, g.run.Scope(journal.Baseline), workspace.Gates{
		Commands: commands, Tolerated: commands, Space: space, Place: workspace.Place{Files: g.run.Base},
	})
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

// lacksBaseline reports whether the command is a gate of the project that has not been tried on the user's files:
// a scoped one, or one that was added during the run.
func (g *gatekeeper) lacksBaseline(command string) bool {
	tried := slices.ContainsFunc(g.onBase().Checks, func(c journal.Check) bool { return c.Command == command })
	return g.scopes()[command] != nil || !tried && slices.Contains(unscoped(g.run.Roster.Project.Gates), command)
}

// redBefore is the baseline with only the commands that were red.
func (g *gatekeeper) redBefore() *journal.Gate {
	passed := func(c journal.Check) bool { return c.Colour != journal.RedBefore }
	return &journal.Gate{Checks: slices.DeleteFunc(slices.Clone(g.onBase().Checks), passed)}
}

// toleratedFor are the gates that are not held against the job. A subtask's own test is what it is there to turn green.
func (g *gatekeeper) toleratedFor(j *job) []string {
	if j.tolerated != nil {
		return j.tolerated
	}
	return slices.DeleteFunc(g.redCommands(), func(command string) bool { return command == strings.TrimSpace(j.subtask.Test) })
}
