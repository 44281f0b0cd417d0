package squads

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/console"
	"agent-team/internal/cli/lookup"
	"agent-team/internal/cli/usage"
	"agent-team/internal/engine/call"
	"agent-team/internal/fail"
	"agent-team/internal/roster"
	"agent-team/internal/squad"
)

func (g Group) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain TASK...",
		Short: "show which squads a task would get, and why",
		Long: `The selection and the staffing are those of a run from this shell. No model is called.

  team squad explain "add a todo API and a React page for it"`,
	}
	flags := cmd.Flags()
	pinned := flags.StringSlice("squad", nil, "pin the squad `ID`, as a run would; may be repeated")
	asJSON := usage.JSONFlag(flags)
	cmd.RunE = usage.WithContext(func(ctx context.Context, args []string) error {
		task := strings.TrimSpace(strings.Join(args, " "))
		if task == "" && len(*pinned) == 0 {
			return fail.Usage("say what the task is").
				Hint(`team squad explain "add a todo API and a React page for it"`)
		}
		view, err := g.explainSquads(ctx, task, *pinned)
		if err != nil {
			return err
		}
		if *asJSON {
			return g.IO.PrintJSON(view)
		}
		g.IO.SayEach("warning", view.Warnings)
		g.IO.Print("%s", view.text())
		return nil
	})
	return cmd
}

// Explanation is the result of `team squad explain`. Its lists are never null.
type Explanation struct {
	Squads   []SquadView `json:"squads"`
	Evidence []string    `json:"evidence"`
	Warnings []string    `json:"warnings"`
	Reason   string      `json:"reason,omitempty"` // why there are fewer than two

	mayPropose bool
}

func (g Group) explainSquads(ctx context.Context, task string, pinned []string) (Explanation, error) {
	r, err := g.Rosters.Library(ctx)
	if err != nil {
		return Explanation{}, err
	}
	repo, err := g.Place.ProjectIfAny(ctx)
	if err != nil {
		return Explanation{}, err
	} else if repo == nil {
		g.IO.Say("note: this is not a git repository, so it is taken for an empty project")
	}
	files, err := lookup.FilesNow(ctx, repo)
	if err != nil {
		return Explanation{}, err
	}
	selection, err := squad.Select(r, task, files, pinned)
	if err != nil {
		return Explanation{}, err
	}
	view := Explanation{
		Squads: []SquadView{}, Reason: selection.Reason, mayPropose: r.Rules.Squads,
		Evidence: console.OrEmpty(selection.Evidence), Warnings: console.OrEmpty(selection.Warnings),
	}
	staff := roster.Staff{Roster: r, Unavailable: call.Availability(ctx, r, g.Place.Env, g.Place.Dir)}
	for _, sq := range selection.Squads {
		v := viewSquad(r, sq)
		v.Seats = squad.Staffing(staff, sq)
		view.Squads = append(view.Squads, v)
	}
	return view, nil
}

func (e Explanation) text() string {
	var out strings.Builder
	switch {
	case e.Reason == "":
		fmt.Fprintf(&out, "%d squads would work at the same time.\n", len(e.Squads))
	case e.mayPropose:
		fmt.Fprintf(&out, "One stream, unless the planner proposes squads: %s.\n", e.Reason)
	default:
		fmt.Fprintf(&out, "One stream: %s.\n", e.Reason)
	}
	var rows [][]string
	for _, line := range e.Evidence {
		rows = append(rows, []string{line})
	}
	console.WriteSection(&out, "Evidence", rows)
	for _, v := range e.Squads {
		console.WriteSection(&out, v.ID, v.workRows())
	}
	return out.String()
}
