package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agent-team/internal/engine/call"
	"agent-team/internal/fail"
	"agent-team/internal/plain"
	"agent-team/internal/roster"
	"agent-team/internal/squad"
)

// squadView is a squad as the commands print it.
type squadView struct {
	squad.Squad
	From   string       `json:"from"`   // the layers that set it
	Pinned bool         `json:"pinned"` // by project.squads
	Seats  []squad.Seat `json:"seats,omitempty"`
}

func viewSquad(r *roster.Roster, sq squad.Squad) squadView {
	return squadView{Squad: sq, From: r.From("squads." + sq.ID), Pinned: slices.Contains(r.Project.Squads, sq.ID)}
}

func (a *app) squadListCommand() *cobra.Command {
	return withJSON(a.listSquads, &cobra.Command{Use: "list", Short: "list the library of squads"})
}

func (a *app) listSquads(ctx context.Context, _ []string, asJSON bool) error {
	r, err := a.library(ctx)
	if err != nil {
		return err
	}
	views := []squadView{}
	rows := [][]string{{"ID", "FROM", "SELECTED", "OWNS"}}
	for _, id := range r.SquadIDs() {
		v := viewSquad(r, squad.Squad{ID: id, Squad: r.Squads[id]})
		views, rows = append(views, v), append(rows, []string{id, v.From, v.when(r.Rules), plain.Line(strings.Join(v.Owns, " "), 60)})
	}
	if asJSON {
		return a.printJSON(views)
	}
	var out strings.Builder
	writeSection(&out, "Squads", rows)
	a.print("%s", strings.TrimPrefix(out.String(), "\n"))
	return nil
}

func (a *app) squadShowCommand() *cobra.Command {
	return withJSON(a.showSquad, &cobra.Command{Use: "show ID", Short: "show a squad's charter, files and seats"})
}

func (a *app) showSquad(ctx context.Context, args []string, asJSON bool) error {
	if len(args) == 0 {
		return fail.Usage("say which squad").Hint("see them with: team squad list")
	}
	r, err := a.library(ctx)
	if err != nil {
		return err
	}
	entry, err := r.Squad(args[0])
	if err != nil {
		return err
	}
	v := viewSquad(r, squad.Squad{ID: args[0], Squad: entry})
	v.Seats = squad.Staffing(roster.Staff{Roster: r, Unavailable: call.Availability(ctx, r, a.env)}, v.Squad)
	if asJSON {
		return a.printJSON(v)
	}
	a.print("%s", v.text(r.Rules))
	return nil
}

// when says what it takes for a run to use the squad.
func (v squadView) when(rules roster.Rules) string {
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

func (v squadView) text(rules roster.Rules) string {
	var out strings.Builder
	fmt.Fprintf(&out, "Squad: %s (%s)\n", v.ID, v.From)
	if v.Charter != "" {
		fmt.Fprintf(&out, "\n%s\n", v.Charter)
	}
	writeSection(&out, "Work", v.workRows())
	writeSection(&out, "Selection", filledRows([][]string{
		{"selected", v.when(rules)}, {"keywords", strings.Join(v.Match.Keywords, ", ")}, {"files", strings.Join(v.Match.Files, " ")},
		{"extensions", strings.Join(v.Match.Extensions, " ")}, {"priority", fmt.Sprint(v.Match.Priority)},
	}))
	return out.String()
}

// workRows is what the squad owns, how it is proved and who staffs it.
func (v squadView) workRows() [][]string {
	rows := [][]string{{"owns", strings.Join(v.Owns, " ")}, {"acceptance", cmp.Or(v.Acceptance, "none")}}
	for _, seat := range v.Seats {
		holder := cmp.Or(seat.Member, "nobody")
		if seat.Borrowed {
			holder += " (borrowed)"
		}
		rows = append(rows, []string{seat.Seat, joinFilled(": ", holder, seat.Why)})
	}
	return filledRows(append(rows, []string{"members", strings.Join(v.Members, ", ")}, []string{"skills", strings.Join(v.Skills, ", ")}))
}

func filledRows(rows [][]string) [][]string {
	return slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" })
}
