package runs

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/lookup"
	"agent-team/internal/cli/usage"
	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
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
			Sources: g.Rosters.Sources(repo), Scope: g.Place.ScopeOfRuns(ctx, *all),
			Team: g.Team, Today: g.today, Diff: g.pageDiff, Staff: g.staff, Prospects: g.prospects,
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

// today reads the user's files and roster as they are now. What cannot be read is left as the run recorded it,
// and without a warning, since the page asks again and again.
func (g Group) today(ctx context.Context, s *runstate.State) (*runstate.State, *roster.Roster) {
	repo, err := git.Open(ctx, s.Start.Project, g.Place.Env)
	if err != nil {
		return s, s.Roster
	}
	if s.HasDelivery() {
		if seen, err := engine.WithCheckout(ctx, repo, s); err == nil {
			s = seen
		}
	}
	current, err := g.Rosters.LoadFor(repo)
	if err != nil {
		return s, s.Roster
	}
	return s, current
}

// prospects are what a run that started now would find.
func (g Group) prospects(ctx context.Context) (board.Prospects, error) {
	repo, err := g.Place.Project(ctx)
	if err != nil {
		return board.Prospects{}, err
	}
	r, untrusted, err := g.Rosters.LoadToShow(ctx)
	if err != nil {
		return board.Prospects{}, err
	}
	files, err := lookup.FilesNow(ctx, repo)
	return board.Prospects{Staff: g.staff(ctx, r), Untrusted: untrusted, Files: files}, err
}

func (g Group) staff(ctx context.Context, r *roster.Roster) roster.Staff {
	return roster.Staff{Roster: r, Unavailable: call.Availability(ctx, r, g.Place.Env, g.Place.Dir)}
}
