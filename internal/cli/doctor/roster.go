package doctor

import (
	"context"
	"errors"
	"strings"

	"agent-team/internal/roster"
)

func (e exam) roster(context.Context) []Finding {
	if invalid, ok := errors.AsType[*roster.Invalid](e.RosterErr); ok {
		return []Finding{found(Problem, "%v", invalid).fix("correct the file, then run: team roster check")}
	}
	if e.RosterErr != nil {
		return []Finding{problem(e.RosterErr)}
	}
	sources := e.Roster.Files
	if e.Roster.Bundled {
		sources = append([]string{"the bundled members"}, sources...)
	}
	return append([]Finding{found(OK, "%s", strings.Join(sources, ", "))}, notes(e.Roster.Warnings)...)
}

// seats asks what a run asks before its first call.
func (e exam) seats(context.Context) []Finding {
	staff := roster.Staff{Roster: e.Roster, Unavailable: func(m roster.Member) string {
		if err := e.checker.Trouble(m); err != nil {
			return err.Error()
		}
		return ""
	}}
	err := staff.Check()
	if err == nil {
		return []Finding{found(OK, "a run has a planner, an executor and independent judges")}
	}
	f := problem(err)
	staff.Hosted = true
	if staff.Check() == nil {
		f.Status, f.Text = Note, "a run can start only in an agent session; from a shell, "+f.Text
	}
	return []Finding{f}
}
