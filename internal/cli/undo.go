package cli

import (
	"context"

	"github.com/spf13/pflag"

	"agent-team/internal/run"
)

func undoCommand() command {
	return command{
		name: "undo", args: "[RUN]", summary: "take a run's change back out of your files, and keep later edits", maxArgs: 1,
		setup: func(flags *pflag.FlagSet) action {
			asJSON := jsonFlag(flags)
			return withRun(func(ctx context.Context, a *app, r *run.Run) error {
				if s := stateOf(r); len(s.Applied) == 0 && s.InFlight == nil {
					a.say("run %s is not applied, so there is nothing to undo", r.Run)
				} else if err := r.Undo(ctx); err != nil {
					return needsPerson(err)
				}
				return a.printStatus(stateOf(r), *asJSON)
			})
		},
	}
}
