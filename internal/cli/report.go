package cli

import (
	"context"

	"github.com/spf13/cobra"

	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/runstate"
	"agent-team/internal/view/report"
)

func (a *app) reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "report [RUN]",
		Short:   "show who did what, what the checks caught, and the cost",
		Example: `team report > pull-request.md`,
	}
	flags := cmd.Flags()
	asHTML := flags.Bool("html", false, "print one self-contained page, with the diff")
	asJSON := jsonFlag(flags)
	cmd.RunE = withContext(func(ctx context.Context, args []string) error {
		reader, err := a.readRun(ctx, arg(args, 0))
		if err != nil {
			return err
		}
		if *asHTML {
			return a.printPage(ctx, reader.State, *asJSON)
		}
		if *asJSON {
			return a.printJSON(report.Of(reader.State))
		}
		text, err := report.Markdown(reader.State)
		a.print("%s", text)
		return err
	})
	return cmd
}

// printPage is `team report --html`. A run outlives its project and its refs, so a diff that cannot be had costs only the diff.
func (a *app) printPage(ctx context.Context, s *runstate.State, asJSON bool) error {
	if asJSON {
		return fail.Usage("--html and --json exclude each other")
	}
	diff, note, err := a.pageDiff(ctx, s)
	if err != nil {
		a.say("warning: the page has no diff: %v", err)
		diff, note = "", "The diff could not be read from the project."
	}
	page, err := report.HTML(s, diff, note)
	a.print("%s", page)
	return err
}

func (a *app) pageDiff(ctx context.Context, s *runstate.State) (diff, note string, err error) {
	if change := s.Start.Review; change != nil {
		repo, err := git.Open(ctx, s.Start.Project, a.env)
		if err != nil {
			return "", "", err
		}
		diff, err = repo.Diff(ctx, change.From.Commit, change.To.Commit, git.ForReading)
		return diff, "This is the change that was reviewed.", err
	}
	result, err := a.diff(ctx, s, "", git.ForReading)
	if !result.Complete && result.Diff != "" {
		note = "The run has no result; this is the subtasks' work so far."
	}
	return result.Diff, note, err
}
