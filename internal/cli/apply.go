package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/workflow"
	"agent-team/internal/workflow/task"
)

func (a *app) applyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply [RUN]",
		Short: "lay a run's result on your files as they are now",
		Long: `If your files have changed since the run began, the gates run on the combination first.
On a conflict or a red gate nothing is written.`,
	}
	flags := cmd.Flags()
	commit := flags.Bool("commit", false, "also commit the run's change alone")
	partial := flags.Bool("partial", false, "of a run with no result, gate and apply the subtasks that passed")
	asJSON := jsonFlag(flags)
	cmd.RunE = withContext(func(ctx context.Context, args []string) error {
		r, err := a.openToChange(ctx, arg(args, 0))
		if err != nil {
			return err
		}
		defer r.Close()
		var refusal error
		switch {
		case !*partial || stateOf(r).Result != nil:
			refusal = workflow.PartsOf(ctx, r).Delivery.ApplyOnRequest(ctx, *commit)
		case *commit:
			return fail.Usage("--commit needs a whole result, so it cannot go with --partial")
		default:
			refusal = task.ApplyPartial(ctx, workflow.PartsOf(ctx, r))
		}
		if _, halted := errors.AsType[*engine.Halt](refusal); refusal != nil && !halted {
			return refusal
		}
		if err := a.printStatus(stateOf(r), *asJSON); err != nil {
			return err
		}
		return needsPerson(refusal)
	})
	return cmd
}

// needsPerson gives a Halt its exit code and hints.
func needsPerson(err error) error {
	if halt, ok := errors.AsType[*engine.Halt](err); ok {
		return &fail.Error{Err: halt, Code: fail.NeedsPerson, Hints: halt.Hints}
	}
	return err
}
