package runs

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/lookup"
	"agent-team/internal/cli/show"
	"agent-team/internal/cli/usage"
	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/workflow"
	"agent-team/internal/workflow/task"
)

func (g Group) applyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply [RUN]",
		Short: "lay a run's result on your files as they are now",
		Long: `If your files have changed since the run began, the gates run on the combination first.
On a conflict or a red gate nothing is written.`,
	}
	flags := cmd.Flags()
	commit := flags.Bool("commit", false, "also commit the run's change alone")
	partial := flags.Bool("partial", false, "of a run with no result, gate and apply the subtasks that passed")
	asJSON := usage.JSONFlag(flags)
	cmd.RunE = usage.WithContext(func(ctx context.Context, args []string) error {
		r, err := g.Runs.OpenToChange(ctx, usage.Arg(args, 0))
		if err != nil {
			return err
		}
		defer r.Close()
		var refusal error
		switch {
		case !*partial || lookup.StateOf(r).Result != nil:
			refusal = workflow.PartsOf(ctx, r).Delivery.ApplyOnRequest(ctx, *commit)
		case *commit:
			return fail.Usage("--commit needs a whole result, so it cannot go with --partial")
		default:
			refusal = task.ApplyPartial(ctx, workflow.PartsOf(ctx, r))
		}
		if _, halted := errors.AsType[*engine.Halt](refusal); refusal != nil && !halted {
			return refusal
		}
		if err := show.Status(g.IO, g.Runs.WithCheckout(ctx, lookup.StateOf(r)), *asJSON); err != nil {
			return err
		}
		return show.NeedsPerson(refusal)
	})
	return cmd
}
