package members

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/usage"
	"agent-team/internal/engine/call"
	"agent-team/internal/fail"
	"agent-team/internal/roster"
)

func (g Group) rosterCheckCommand() *cobra.Command {
	return usage.WithJSON(g.checkRoster, &cobra.Command{
		Use:   "check",
		Short: "find mistakes in team.json",
		Long: `Exits 2 when the roster is broken, or could not staff a run even with every member
installed. A member that is not installed or not logged in is only a warning, and so
is a project's file that is not trusted yet. No model is called.`,
	})
}

func (g Group) checkRoster(ctx context.Context, _ []string, asJSON bool) error {
	r, untrusted, err := g.Rosters.LoadToShow(ctx)
	found := RosterFindings{Errors: []string{}, Warnings: []string{}, Hints: []string{}}
	if invalid, ok := errors.AsType[*roster.Invalid](err); ok {
		found.Errors = invalid.Problems
		found.Warnings = append(found.Warnings, invalid.Warnings...)
	} else if err != nil {
		return err
	} else {
		found.inspect(r, call.Availability(ctx, r, g.Place.Env, g.Place.Dir))
	}
	if untrusted != nil {
		found.Ready = false
		found.Warnings = append(found.Warnings, "a run cannot start now: "+untrusted.Error())
		found.Hints = append(found.Hints, roster.TrustHint)
	}
	if asJSON {
		return errors.Join(g.IO.PrintJSON(found), found.exit())
	}
	g.IO.SayEach("warning", found.Warnings)
	g.IO.SayEach("error", found.Errors)
	g.IO.SayEach("hint", found.Hints)
	if found.Valid {
		g.IO.Print("the roster is valid: %s\n", rosterSource(r))
	}
	return found.exit()
}

// RosterFindings is the result of `team roster check`.
type RosterFindings struct {
	Valid    bool     `json:"valid"`
	Ready    bool     `json:"ready"` // a run could start here and now
	Errors   []string `json:"errors"`
	Warnings []string `json:"warnings"`
	Hints    []string `json:"hints"`
}

// inspect reports a fault of the roster as an error, and one of this machine as a warning.
func (f *RosterFindings) inspect(r *roster.Roster, unavailable func(roster.Member) string) {
	f.Warnings = append(f.Warnings, r.Warnings...)
	if err := (roster.Staff{Roster: r, Hosted: true}).Check(); err != nil {
		f.Errors, f.Hints = append(f.Errors, err.Error()), append(f.Hints, fail.Hints(err)...)
		return
	}
	f.Valid = true
	for _, m := range r.Members {
		if why := unavailable(m); m.IsEnabled() && why != "" {
			f.Warnings = append(f.Warnings, fmt.Sprintf("%s is unavailable: %s", m.Name, why))
		}
	}
	err := roster.Staff{Roster: r, Unavailable: unavailable}.Check()
	f.Ready = err == nil
	if !f.Ready {
		f.Warnings = append(f.Warnings, "a run cannot start now: "+err.Error())
		f.Hints = append(f.Hints, fail.Hints(err)...)
	}
}

func (f *RosterFindings) exit() error {
	if f.Valid {
		return nil
	}
	return fail.Exit(fail.WrongCall)
}
