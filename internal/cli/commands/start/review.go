package start

import (
	"context"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/launch"
	"agent-team/internal/cli/usage"
	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/view/report"
	"agent-team/internal/workflow/review"
)

type reviewFlags struct {
	assign             []string
	reviewers          int
	gates, fix, strict bool
	opts               launch.Options
}

func (g Group) reviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "review [BASE..HEAD]",
		Short: "have independent models review a change",
		Long: `The default is your uncommitted changes, else this branch against the default branch.
It uses your roster, never the change's, and runs none of the change's code without --gates or --fix.

  team review
  team review --fix
  team review main..feature --gates
  team review HEAD~3 --reviewers 3 --json

Exit codes: 0 no blocking finding, 1 some, 2 wrong call, 3 nobody could review, or it was stopped.
When --fix has something to fix, they are those of team run.`,
	}
	flags := cmd.Flags()
	var f reviewFlags
	flags.IntVar(&f.reviewers, "reviewers", 2, "ask `N` reviewers")
	flags.BoolVar(&f.gates, "gates", false,
		"first run your project's setup and gates on the change; a red gate is blocking")
	flags.BoolVar(&f.fix, "fix", false, "then have the blocking findings fixed in your files, and their finders confirm")
	flags.BoolVar(&f.strict, "strict", false, "with --fix, have minor findings fixed too")
	assignFlag(flags, &f.assign)
	f.opts.AddFlags(cmd)
	cmd.RunE = usage.WithContext(func(ctx context.Context, args []string) error {
		return g.review(ctx, usage.Arg(args, 0), f)
	})
	return cmd
}

func (g Group) review(ctx context.Context, span string, f reviewFlags) (err error) {
	if err := g.Place.RefuseInsideRun(); err != nil {
		return err
	}
	if f.reviewers < 1 {
		return fail.Usage("--reviewers must be 1 or more")
	}
	if f.strict && !f.fix {
		return fail.Usage("--strict says what is to be fixed, so it needs --fix")
	}
	order := engine.Order{Kind: review.Kind.Name, Options: journal.Options{Strict: f.strict}}
	order.Repo, err = g.Place.Project(ctx)
	if err != nil {
		return err
	}
	subject, err := review.Find(ctx, order.Repo, span)
	if err != nil {
		return err
	}
	subject.Reviewers, subject.Gates, subject.Fix, subject.Assigned = f.reviewers, f.gates, f.fix, f.assign
	order.Task, order.Review = "Review "+subject.Name, &subject.Review
	if subject.Empty() {
		return g.nothingToReview(order, subject.Name, f.opts.JSON)
	}
	var warning string
	order.Roster, warning, err = review.Roster(ctx, order.Repo, g.Rosters.Sources(order.Repo), subject.Review)
	if err == nil {
		err = assign(order.Roster, f.assign)
	}
	if err != nil {
		return err
	}
	order.Inputs = []journal.Event{{Type: journal.Noted, Text: "reviewing " + subject.Name}}
	if warning != "" {
		order.Inputs = append(order.Inputs, journal.Event{Type: journal.Warned, Text: warning})
	}
	if !f.fix {
		return g.Launcher.Start(ctx, launch.Order{Order: order}, f.opts)
	}
	if err := subject.CheckedOut(ctx, order.Repo); err != nil {
		return err
	}
	review.TakePaidVerdicts(g.Place.Home, &order)
	return g.Launcher.Start(ctx, launch.Order{Order: order, CheckStaff: roster.Staff.CheckQuick}, f.opts)
}

// nothingToReview records no run.
func (g Group) nothingToReview(order engine.Order, subject string, asJSON bool) error {
	reason := "nothing to review: no changes in " + subject
	if !asJSON {
		g.IO.Print("%s\n", reason)
		return nil
	}
	start := journal.Start{Kind: order.Kind, Task: order.Task, Project: order.Repo.Root, Review: order.Review}
	return g.IO.PrintJSON(report.EmptyReviewOf(start, reason))
}
