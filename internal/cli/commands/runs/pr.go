package runs

import (
	"context"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/show"
	"agent-team/internal/cli/usage"
	"agent-team/internal/workflow/publish"
)

func (g Group) prCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pr [RUN]",
		Short: "push a run's result, and open or update its pull request",
		Long: `It commits the result on a branch if that is not done yet, pushes with your git, and opens the
pull request with your gh. It never forces a push, and no other command pushes.
It asks before it pushes commits of yours, and without a terminal it refuses to.`,
		Example: `team pr
team pr RUN --branch fix/empty-list --draft`,
	}
	flags := cmd.Flags()
	wish := publish.Wish{Agrees: g.IO.Agrees}
	flags.StringVar(&wish.Branch, "branch", "", "commit on the new branch `NAME` (default: the run's, or one named after it)")
	flags.StringVar(&wish.Base, "base", "", "merge into `BRANCH` (default: the one that yours tracks)")
	message := usage.MessageFlag(flags)
	flags.BoolVar(&wish.Draft, "draft", false, "make it a draft; needed for work that is not verified")
	flags.BoolVar(&wish.DryRun, "dry-run", false, "commit, and print the title and the description, but send nothing")
	asJSON := usage.JSONFlag(flags)
	cmd.RunE = usage.WithContext(func(ctx context.Context, args []string) error {
		if err := g.Place.RefuseToMember("push"); err != nil {
			return err
		}
		r, err := g.Runs.OpenToChange(ctx, usage.Arg(args, 0))
		if err != nil {
			return err
		}
		defer r.Close()
		parts, err := g.partsToDeliver(ctx, r)
		if err != nil {
			return err
		}
		wish.Message = message()
		pull, err := publish.Publish(ctx, parts, wish)
		switch {
		case err != nil:
			return show.NeedsPerson(err)
		case *asJSON:
			return g.IO.PrintJSON(pull)
		case wish.DryRun:
			g.IO.Print("%s\n\n%s", pull.Title, pull.Body)
		default:
			g.IO.Print("%s\n", *pull.URL)
		}
		return nil
	})
	return cmd
}
