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
	"agent-team/internal/roster"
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
		parts := workflow.PartsOf(ctx, r)
		parts.Delivery.UseRoster(g.rosterForApply(r))
		var refusal error
		switch {
		case !*partial || lookup.StateOf(r).Result != nil:
			refusal = parts.Delivery.ApplyOnRequest(ctx, *commit)
		case *commit:
			return fail.Usage("--commit needs a whole result, so it cannot go with --partial")
		default:
			refusal = task.ApplyPartial(ctx, parts)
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

// rosterForApply returns the roster whose gates are now in force, or nil when only the run's own are known.
func (g Group) rosterForApply(r *engine.Run) *roster.Roster {
	current, err := g.Rosters.LoadFor(r.Repo)
	if untrusted, ok := errors.AsType[*roster.Untrusted](err); ok && r.Roster != nil {
		g.IO.Say("warning: %v; it is left out", untrusted)
		recorded := *r.Roster // whose setup may be from that file, as it was when trusted
		recorded.Project.Gates = untrusted.Without.Project.Gates
		return &recorded
	}
	if err != nil {
		g.IO.Say("warning: only the gates that the run recorded are run: %v", err)
		return nil
	}
	return current
}
