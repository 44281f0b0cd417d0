package runs

import (
	"context"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/usage"
	"agent-team/internal/fail"
	"agent-team/internal/runstate"
	"agent-team/internal/view/change"
	"agent-team/internal/view/report"
)

func (g Group) reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "report [RUN]",
		Short:   "show who did what, what the checks caught, and the cost",
		Example: `team report > pull-request.md`,
	}
	flags := cmd.Flags()
	asHTML := flags.Bool("html", false, "print one self-contained page, with the diff")
	asJSON := usage.JSONFlag(flags)
	cmd.RunE = usage.WithContext(func(ctx context.Context, args []string) error {
		reader, err := g.Runs.Read(ctx, usage.Arg(args, 0))
		if err != nil {
			return err
		}
		state := g.Runs.WithCheckout(ctx, reader.State)
		if *asHTML {
			return g.printPage(ctx, state, *asJSON)
		}
		if *asJSON {
			return g.IO.PrintJSON(report.Of(state))
		}
		text, err := report.Markdown(state)
		g.IO.Print("%s", text)
		return err
	})
	return cmd
}

// printPage is `team report --html`. When the project or its refs are gone, the page is printed without the diff.
func (g Group) printPage(ctx context.Context, s *runstate.State, asJSON bool) error {
	if asJSON {
		return fail.Usage("--html and --json exclude each other")
	}
	diff, err := g.pageDiff(ctx, s, "")
	if err != nil {
		g.IO.Say("warning: the page has no diff: %v", err)
		diff = change.Diff{Note: "The diff could not be read from the project."}
	}
	page, err := report.HTML(s, diff, report.PrivateFolders(g.Place.Home, g.Place.State, g.Place.Env)...)
	g.IO.Print("%s", page)
	return err
}
