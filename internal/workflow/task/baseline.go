package task

import (
	"context"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
)

// baseline runs the project's own gates on the user's files before any call, so that nobody is blamed for one that was red already.
func (e *runner) baseline(ctx context.Context) error {
	if err := e.FindCommands(ctx); err != nil {
		return err
	}
	commands := unscoped(e.Roster.Project.Gates) // for the others, see wasRed
	if len(commands) == 0 {
		if _, ran := e.Scope(journal.Baseline).Finished("gate"); !ran {
			return nil
		}
	}
	event, err := e.Scope(journal.Baseline).Gate(ctx, "gate", engine.Gates{
		Commands: commands, Tolerated: commands, Space: e.space, Place: engine.Place{Files: e.Base},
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
