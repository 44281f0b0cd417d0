package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"agent-team/internal/engine/deliver"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/fail"
)

func (a *app) undoCommand() *cobra.Command {
	return withJSON(a.undo, &cobra.Command{
		Use:   "undo [RUN]",
		Short: "take a run's change back out of your files, and keep later edits",
	})
}

func (a *app) undo(ctx context.Context, args []string, asJSON bool) error {
	r, err := a.openToChange(ctx, arg(args, 0))
	if err != nil {
		return err
	}
	defer r.Close()
	if s := stateOf(r); len(s.Applied) == 0 && s.InFlight == nil {
		a.say("run %s is not applied, so there is nothing to undo", r.Run)
	} else if err := needsPerson(deliver.New(r, workspace.NewPool(r)).Undo(ctx)); err != nil {
		if refusal, ok := errors.AsType[*fail.Error](err); ok && refusal.Code == fail.NeedsPerson && asJSON {
			return cmp.Or(a.printStatus(stateOf(r), true), err)
		}
		return err
	}
	return a.printStatus(stateOf(r), asJSON)
}
