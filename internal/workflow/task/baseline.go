package task

import (
	"context"
	"slices"

	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
)

// baseline runs the project's own gates on the user's files before any call, so that nobody is blamed for one that was red already.
func (e *runner) baseline(ctx context.Context) error {
	if err := e.trees.Project.FindCommands(ctx); err != nil {
		return err
	}
	commands := unscoped(e.run.Roster.Project.Gates) // for the others, see wasRed
	if len(commands) == 0 {
		if _, ran := e.run.Scope(journal.Baseline).Finished("gate"); !ran {
			return nil
		}
	}
	gate, err := workspace.Gate(ctx, e.run.Scope(journal.Baseline), workspace.Gates{
		Commands: commands, Tolerated: commands, Space: e.space, Place: workspace.Place{Files: e.run.Base},
	})
	if err != nil {
		return err
	}
	e.before = gate
	return nil
}

// redCommands are the project's gates that were red before the run.
func (e *runner) redCommands() []string { return e.before.Commands(journal.RedBefore) }

// lacksBaseline reports whether the command is a gate of the project that has not been tried on the user's files:
// a scoped one, or one that was added during the run.
func (e *runner) lacksBaseline(command string) bool {
	tried := e.before != nil && slices.ContainsFunc(e.before.Checks, func(c journal.Check) bool { return c.Command == command })
	return e.scopes()[command] != nil || !tried && slices.Contains(unscoped(e.run.Roster.Project.Gates), command)
}

// redBefore is the baseline with only the commands that were red.
func (e *runner) redBefore() *journal.Gate {
	red := &journal.Gate{}
	if e.before != nil {
		red.Checks = slices.DeleteFunc(slices.Clone(e.before.Checks), func(c journal.Check) bool { return c.Colour != journal.RedBefore })
	}
	return red
}
