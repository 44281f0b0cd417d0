package task

import (
	"context"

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
	event, err := workspace.Gate(ctx, e.run.Scope(journal.Baseline), workspace.Gates{
		Commands: commands, Tolerated: commands, Space: e.space, Place: workspace.Place{Files: e.run.Base},
	})
	if err != nil {
		return err
	}
	e.redBefore = &journal.Gate{}
	for _, check := range event.Gate.Checks {
		if check.Colour == journal.RedBefore {
			e.redBefore.Checks = append(e.redBefore.Checks, check)
		}
	}
	return nil
}

// redCommands are the project's gates that were red before the run.
func (e *runner) redCommands() []string { return e.redBefore.Commands(journal.RedBefore) }
