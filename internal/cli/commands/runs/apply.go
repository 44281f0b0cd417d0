package runs

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/launch"
	"agent-team/internal/cli/lookup"
	"agent-team/internal/cli/show"
	"agent-team/internal/cli/usage"
	"agent-team/internal/engine"
	"agent-team/internal/engine/deliver"
	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/workflow"
	"agent-team/internal/workflow/task"
)

type applyFlags struct {
	deliver.Wish
	partial, reconcile bool
	opts               launch.Options
}

func (g Group) applyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply [RUN]",
		Short: "put a run's change in your files, or commit it on a new branch",
		Long: `If your files have changed since the run began, the gates run on the combination first.
On a conflict or a red gate nothing is written. Only --reconcile calls a model.`,
		Example: `team apply --branch fix/empty-list
team apply --reconcile`,
	}
	flags := cmd.Flags()
	var f applyFlags
	flags.BoolVar(&f.Commit, "commit", false, "also commit the run's change alone")
	flags.StringVar(&f.Branch, "branch", "", "commit it on the new branch `NAME` instead, with the runs that it follows")
	message := usage.MessageFlag(flags)
	flags.BoolVar(&f.partial, "partial", false, "after a failed run, test and apply the subtasks that passed")
	flags.BoolVar(&f.reconcile, "reconcile", false, "have a model merge it with your edits; that is tested and verified too")
	f.opts.AddFlags(cmd)
	cmd.RunE = usage.WithContext(func(ctx context.Context, args []string) error {
		f.Message = message()
		if err := f.check(flags.Changed("branch")); err != nil {
			return err
		}
		r, err := g.Runs.OpenToChange(ctx, usage.Arg(args, 0))
		if err != nil {
			return err
		}
		defer r.Close()
		if !f.reconcile {
			return g.apply(ctx, r, f)
		}
		return g.Launcher.Resume(ctx, r, f.opts, func(p workflow.Parts) error {
			if _, err := p.Delivery.Result(); err != nil {
				return err
			}
			head, err := r.Repo.Head(ctx)
			if err == nil {
				_, err = r.Append(journal.Event{Type: journal.Reconciling, Destination: new(journal.DestinationAt(head))})
			}
			return err
		})
	})
	return cmd
}

func (f applyFlags) check(branchGiven bool) error {
	switch engineFlags := f.opts.Detach || f.opts.Session || f.opts.Limits != (journal.Limits{}); {
	case branchGiven && (f.Branch == "" || f.Commit || f.partial):
		return fail.Usage("--branch needs a name, and cannot go with --commit or --partial")
	case f.Message != "" && !f.Commit && f.Branch == "":
		return fail.Usage("-m is a commit's message, so it needs --commit or --branch")
	case f.reconcile && (f.Commit || f.partial || branchGiven):
		return fail.Usage("--reconcile cannot go with --commit, --branch or --partial")
	case engineFlags && !f.reconcile:
		return fail.Usage("limits, --detach and --session are for calls to models, so they need --reconcile")
	}
	return nil
}

func (g Group) apply(ctx context.Context, r *engine.Run, f applyFlags) error {
	parts, err := g.partsToDeliver(ctx, r)
	if err != nil {
		return err
	}
	var refusal error
	switch {
	case !f.partial || lookup.StateOf(r).Result != nil:
		refusal = parts.Delivery.ApplyOnRequest(ctx, f.Wish)
	case f.Commit:
		return fail.Usage("--commit needs a whole result, so it cannot go with --partial")
	default:
		refusal = task.ApplyPartial(ctx, parts)
	}
	if _, halted := errors.AsType[*engine.Halt](refusal); refusal != nil && !halted {
		return refusal
	}
	if err := show.Status(g.IO, g.Runs.WithCheckout(ctx, lookup.StateOf(r)), f.opts.JSON); err != nil {
		return err
	}
	return show.NeedsPerson(refusal)
}

// partsToDeliver readies an opened run for a delivery, with the gates that are in force now.
func (g Group) partsToDeliver(ctx context.Context, r *engine.Run) (workflow.Parts, error) {
	if err := r.Reload(g.rosterForApply(r)); err != nil {
		return workflow.Parts{}, err
	}
	return workflow.PartsOf(ctx, r), nil
}

// rosterForApply returns the roster whose gates are now in force, or nil when only the run's own are known.
func (g Group) rosterForApply(r *engine.Run) *roster.Roster {
	current, err := g.Rosters.LoadFor(r.Repo)
	if untrusted, ok := errors.AsType[*roster.Untrusted](err); ok && r.Roster != nil {
		g.IO.Say("warning: %v; it is left out", untrusted)
		recorded := *r.Roster // whose commands may be from that file, as it was when trusted
		gates, others := &recorded.Project.Gates, untrusted.Without.Project.Gates
		gates.Subtask = slices.Concat(gates.Subtask, others.Subtask)
		gates.Integration = slices.Concat(gates.Integration, others.Integration)
		return &recorded
	}
	if err != nil {
		g.IO.Say("warning: only the gates that the run recorded are run: %v", err)
		return nil
	}
	return current
}
