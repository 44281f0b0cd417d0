package start

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/lookup"
	"agent-team/internal/cli/show"
	"agent-team/internal/cli/usage"
	"agent-team/internal/engine/check"
	"agent-team/internal/engine/deliver"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/fail"
)

func (g Group) undoCommand() *cobra.Command {
	return usage.WithJSON(g.undo, &cobra.Command{
		Use:   "undo [RUN]",
		Short: "take a run's change back out of your files, and keep later edits",
	})
}

func (g Group) undo(ctx context.Context, args []string, asJSON bool) error {
	r, err := g.Runs.OpenToChange(ctx, usage.Arg(args, 0))
	if err != nil {
		return err
	}
	defer r.Close()
	trees := workspace.NewPool(r)
	err = show.NeedsPerson(deliver.New(r, trees, check.New(r, trees)).Undo(ctx))
	if errors.Is(err, deliver.ErrNotApplied) {
		g.IO.Say("run %s is not applied, so there is nothing to undo", r.Run)
	} else if err != nil {
		if refusal, ok := errors.AsType[*fail.Error](err); ok && refusal.Code == fail.NeedsPerson && asJSON {
			return cmp.Or(show.Status(g.IO, g.Runs.WithCheckout(ctx, lookup.StateOf(r)), true), err)
		}
		return err
	}
	return show.Status(g.IO, g.Runs.WithCheckout(ctx, lookup.StateOf(r)), asJSON)
}
