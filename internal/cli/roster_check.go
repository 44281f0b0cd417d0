package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"agent-team/internal/engine/call"
	"agent-team/internal/fail"
	"agent-team/internal/roster"
)

func (a *app) rosterCheckCommand() *cobra.Command {
	return withJSON(a.checkRoster, &cobra.Command{
		Use:   "check",
		Short: "find mistakes in team.json",
		Long: `Exits 2 when the roster is broken, or could not staff a run even with every member
installed. A member that is not installed or not logged in is only a warning, and so
is a project's file that is not trusted yet. No model is called.`,
	})
}

func (a *app) checkRoster(ctx context.Context, _ []string, asJSON bool) error {
	r, untrusted, err := a.rosterToShow(ctx)
	found := rosterFindings{Errors: []string{}, Warnings: []string{}, Hints: []string{}}
	if invalid, ok := errors.AsType[*roster.Invalid](err); ok {
		found.Errors = invalid.Problems
		found.Warnings = append(found.Warnings, invalid.Warnings...)
	} else if err != nil {
		return err
	} else {
		found.inspect(r, call.Availability(ctx, r, a.env))
	}
	if untrusted != nil {
		found.Ready = false
		found.Warnings = append(found.Warnings, "a run cannot start now: "+untrusted.Error())
		found.Hints = append(found.Hints, roster.TrustHint)
	}
	if asJSON {
		return errors.Join(a.printJSON(found), found.exit())
	}
	a.sayEach("warning", found.Warnings)
	a.sayEach("error", found.Errors)
	a.sayEach("hint", found.Hints)
	if found.Valid {
		a.print("the roster is valid: %s\n", rosterSource(r))
	}
	return found.exit()
}

// rosterFindings is the result of `team roster check`.
type rosterFindings struct {
	Valid    bool     `json:"valid"`
	Ready    bool     `json:"ready"` // a run could start here and now
	Errors   []string `json:"errors"`
	Warnings []string `json:"warnings"`
	Hints    []string `json:"hints"`
}

// inspect tells the roster's own faults from this machine's.
func (f *rosterFindings) inspect(r *roster.Roster, unavailable func(roster.Member) string) {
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
	if f.Ready = err == nil; !f.Ready {
		f.Warnings = append(f.Warnings, "a run cannot start now: "+err.Error())
		f.Hints = append(f.Hints, fail.Hints(err)...)
	}
}

func (f *rosterFindings) exit() error {
	if f.Valid {
		return nil
	}
	return fail.Exit(fail.WrongCall)
}
