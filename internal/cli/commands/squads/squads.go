// Package squads has the commands of team squad.
package squads

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/console"
	"agent-team/internal/cli/lookup"
	"agent-team/internal/cli/rosters"
	"agent-team/internal/cli/usage"
	"agent-team/internal/engine/call"
	"agent-team/internal/fail"
	"agent-team/internal/roster"
	"agent-team/internal/sanitize"
	"agent-team/internal/squad"
)

// Group is what these commands use.
type Group struct {
	IO      console.Console
	Place   lookup.Place
	Rosters rosters.Files
}

// Commands returns them in the order of the help.
func (g Group) Commands() []*cobra.Command {
	return []*cobra.Command{usage.Family("squad", "see and change the library of squads",
		g.listCommand(), g.showCommand(), g.newCommand(), g.removeCommand(), g.explainCommand(),
	)}
}

// SquadView is a squad as the commands print it.
type SquadView struct {
	squad.Squad
	From   string       `json:"from"`   // the layers that set it
	Pinned bool         `json:"pinned"` // by project.squads
	Seats  []squad.Seat `json:"seats,omitempty"`
}

func viewSquad(r *roster.Roster, sq squad.Squad) SquadView {
	return SquadView{Squad: sq, From: r.From("squads." + sq.ID), Pinned: slices.Contains(r.Project.Squads, sq.ID)}
}

func (g Group) listCommand() *cobra.Command {
	return usage.WithJSON(g.listSquads, &cobra.Command{Use: "list", Short: "list the library of squads"})
}

func (g Group) listSquads(ctx context.Context, _ []string, asJSON bool) error {
	r, err := g.Rosters.Library(ctx)
	if err != nil {
		return err
	}
	views := []SquadView{}
	rows := [][]string{{"ID", "FROM", "SELECTED", "OWNS"}}
	for _, id := range r.SquadIDs() {
		v := viewSquad(r, squad.Squad{ID: id, Squad: r.Squads[id]})
		views = append(views, v)
		rows = append(rows, []string{id, v.From, v.when(r.Rules), sanitize.Line(strings.Join(v.Owns, " "), 60)})
	}
	if asJSON {
		return g.IO.PrintJSON(views)
	}
	var out strings.Builder
	console.WriteSection(&out, "Squads", rows)
	g.IO.Print("%s", strings.TrimPrefix(out.String(), "\n"))
	return nil
}

func (g Group) showCommand() *cobra.Command {
	return usage.WithJSON(g.showSquad, &cobra.Command{Use: "show ID", Short: "show a squad's charter, files and seats"})
}

func (g Group) showSquad(ctx context.Context, args []string, asJSON bool) error {
	if len(args) == 0 {
		return fail.Usage("say which squad").Hint("see them with: team squad list")
	}
	r, err := g.Rosters.Library(ctx)
	if err != nil {
		return err
	}
	entry, err := r.Squad(args[0])
	if err != nil {
		return err
	}
	v := viewSquad(r, squad.Squad{ID: args[0], Squad: entry})
	v.Seats = squad.Staffing(roster.Staff{Roster: r, Unavailable: call.Availability(ctx, r, g.Place.Env, g.Place.Dir)}, v.Squad)
	if asJSON {
		return g.IO.PrintJSON(v)
	}
	g.IO.Print("%s", v.text(r.Rules))
	return nil
}

// when says what it takes for a run to use the squad.
func (v SquadView) when(rules roster.Rules) string {
	switch {
	case !rules.Squads:
		return "never: rules.squads is off"
	case v.Pinned:
		return "always"
	case v.Match.Priority < 0, !rules.SquadLibrary:
		return "when pinned"
	default:
		return "by the task"
	}
}

func (v SquadView) text(rules roster.Rules) string {
	var out strings.Builder
	fmt.Fprintf(&out, "Squad: %s (%s)\n", v.ID, v.From)
	if v.Charter != "" {
		fmt.Fprintf(&out, "\n%s\n", v.Charter)
	}
	console.WriteSection(&out, "Work", v.workRows())
	console.WriteSection(&out, "Selection", filledRows([][]string{
		{"selected", v.when(rules)}, {"keywords", strings.Join(v.Match.Keywords, ", ")},
		{"files", strings.Join(v.Match.Files, " ")}, {"extensions", strings.Join(v.Match.Extensions, " ")},
		{"priority", fmt.Sprint(v.Match.Priority)},
	}))
	return out.String()
}

// workRows is what the squad owns, how it is proved and who staffs it.
func (v SquadView) workRows() [][]string {
	rows := [][]string{{"owns", strings.Join(v.Owns, " ")}, {"acceptance", cmp.Or(v.Acceptance, "none")}}
	for _, seat := range v.Seats {
		holder := cmp.Or(seat.Member, "nobody")
		if seat.Borrowed {
			holder += " (borrowed)"
		}
		rows = append(rows, []string{seat.Seat, console.JoinFilled(": ", holder, seat.Why)})
	}
	rows = append(rows, []string{"members", strings.Join(v.Members, ", ")})
	return filledRows(append(rows, []string{"skills", strings.Join(v.Skills, ", ")}))
}

func filledRows(rows [][]string) [][]string {
	return slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" })
}
