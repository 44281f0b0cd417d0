package task

import (
	"context"
	"slices"

	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
)

// baseline runs the project's own gates on the user's files before any call, so that nobody is blamed for one that was red already.
func (g *gatekeeper) baseline(ctx context.Context) error {
	if err := g.trees.Project.FindCommands(ctx); err != nil {
		return err
	}
	commands := unscoped(g.run.Roster.Project.Gates) // for the others, see wasRed
	if len(commands) == 0 {
		if _, ran := g.run.Scope(journal.Baseline).Finished("gate"); !ran {
			return nil
		}
	}
	gate, err := workspace.Gate(ctx, g.run.Scope(journal.Baseline), workspace.Gates{
		Commands: commands, Tolerated: commands, Space: g.space, Place: workspace.Place{Files: g.run.Base},
	})
	if err != nil {
		return err
	}
	g.before = gate
	return nil
}

// redCommands are the project's gates that were red before the run.
func (g *gatekeeper) redCommands() []string { return g.before.Commands(journal.RedBefore) }

// lacksBaseline reports whether the command is a gate of the project that has not been tried on the user's files:
// a scoped one, or one that was added during the run.
func (g *gatekeeper) lacksBaseline(command string) bool {
	tried := g.before != nil && slices.ContainsFunc(g.before.Checks, func(c journal.Check) bool { return c.Command == command })
	return g.scopes()[command] != nil || !tried && slices.Contains(unscoped(g.run.Roster.Project.Gates), command)
}

// redBefore is the baseline with only the commands that were red.
func (g *gatekeeper) redBefore() *journal.Gate {
	red := &journal.Gate{}
	if g.before != nil {
		red.Checks = slices.DeleteFunc(slices.Clone(g.before.Checks), func(c journal.Check) bool { return c.Colour != journal.RedBefore })
	}
	return red
}
