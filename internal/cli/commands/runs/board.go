package runs

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/lookup"
	"agent-team/internal/cli/usage"
	"agent-team/internal/fail"
	"agent-team/internal/squad"
	"agent-team/internal/view/board"
)

// BoardResult is the JSON that team board prints.
type BoardResult struct {
	URL string `json:"url"`
}

func (g Group) boardCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "board",
		Short: "watch and steer runs in a browser",
		Long: `It prints an address on this machine, and serves it until Ctrl-C. Runs go on without it.
Whoever has the address can run commands as you, so keep it to yourself.`,
	}
	flags := cmd.Flags()
	port := flags.Uint16("port", 0, "listen on `PORT` of 127.0.0.1 (default: any free one)")
	all := flags.Bool("all", false, "list the runs of every project")
	asJSON := usage.JSONFlag(flags)
	cmd.RunE = usage.WithContext(func(ctx context.Context, _ []string) error {
		if err := g.Place.RefuseToMember("open the board"); err != nil {
			return err
		}
		repo, err := g.Place.ProjectIfAny(ctx)
		if err != nil {
			return err
		}
		b, err := board.Listen(board.Config{
			Sources: g.Rosters.Sources(repo), Scope: g.Place.ScopeOfRuns(ctx, *all), Team: g.Team, Squads: g.squadsFor,
			WithCheckout: g.Runs.WithCheckout,
		}, *port)
		if err != nil {
			return fail.New(fail.Failed, "%w", err).Hint("leave --port out to take any free one")
		}
		if *asJSON {
			err = g.IO.PrintJSON(BoardResult{b.URL()})
		} else {
			g.IO.Print("%s\n", b.URL())
		}
		g.IO.Say("open that address in a browser; Ctrl-C closes the board, and runs go on")
		return errors.Join(err, b.Serve(ctx))
	})
	return cmd
}

// squadsFor chooses from the user's files as they are, as a run that started now would.
func (g Group) squadsFor(ctx context.Context, task string) ([]string, error) {
	repo, err := g.Place.Project(ctx)
	if err != nil {
		return nil, err
	}
	r, err := g.Rosters.LoadFor(repo)
	if err != nil {
		return nil, err
	}
	files, err := lookup.FilesNow(ctx, repo)
	if err != nil {
		return nil, err
	}
	chosen, err := squad.Select(r, task, files, nil)
	lines := slices.Concat(chosen.Evidence, chosen.Warnings)
	if chosen.Reason != "" {
		lines = append(lines, "one stream of work: "+chosen.Reason)
	}
	return lines, err
}
