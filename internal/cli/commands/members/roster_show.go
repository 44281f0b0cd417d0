package members

import (
	"context"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/console"
	"agent-team/internal/cli/usage"
	"agent-team/internal/engine/call"
	"agent-team/internal/roster"
)

func (g Group) rosterShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show",
		Short: "list the members, and who holds each seat now",
		Long:  "Seats are shown as a run from this shell would fill them. No model is called.",
	}
	flags := cmd.Flags()
	session := flags.Bool("session", false, "show, in short, the team of a run under --session")
	asJSON := usage.JSONFlag(flags)
	cmd.RunE = usage.WithContext(func(ctx context.Context, _ []string) error {
		r, untrusted, err := g.Rosters.LoadToShow(ctx)
		if err != nil {
			return err
		}
		staff := roster.Staff{Roster: r, Hosted: *session, Unavailable: call.Availability(ctx, r, g.Place.Env, g.Place.Dir)}
		view := viewRoster(staff)
		if untrusted != nil {
			view.Ready, view.Reason, view.Untrusted = false, untrusted.Error(), new(viewTrust(untrusted.Trust))
		}
		if *asJSON {
			return g.IO.PrintJSON(view)
		}
		g.IO.SayEach("warning", r.Warnings)
		g.IO.Print("%s", view.text(*session))
		return nil
	})
	return cmd
}

// RosterView is the result of `team roster show`: the merged roster, and how it stands on this machine.
type RosterView struct {
	*roster.Roster
	Members []memberView `json:"members"`
	Seats   []seatView   `json:"seats"`
	Ready   bool         `json:"ready"`
	Reason  string       `json:"reason,omitempty"` // why a run cannot start

	Files     []string                 `json:"files"` // these two are the roster's, and are listed even when empty
	Warnings  []string                 `json:"warnings"`
	Origins   map[string]roster.Origin `json:"origins"`
	Untrusted *TrustView               `json:"untrusted,omitempty"` // the project's file, when it was left out
}

type memberView struct {
	roster.Member
	Enabled   bool   `json:"enabled"`
	Available bool   `json:"available"`
	Reason    string `json:"reason,omitempty"`       // why it is not available
	OnlyWorks string `json:"cannot_judge,omitempty"` // why an available member can work and not judge
}

type seatView struct {
	Seat   string `json:"seat"`
	Judges string `json:"judges,omitempty"`
	Member string `json:"member"`
	Why    string `json:"reason,omitempty"`
}

func viewRoster(staff roster.Staff) RosterView {
	r := staff.Roster
	view := RosterView{
		Roster: r, Members: []memberView{}, Ready: true,
		Files: console.OrEmpty(r.Files), Warnings: console.OrEmpty(r.Warnings), Origins: r.Origins,
	}
	for _, h := range staff.Lineup() {
		view.Seats = append(view.Seats, seatView{Seat: h.Seat, Judges: h.Judges, Member: h.Member, Why: h.Why})
	}
	for _, m := range r.Members {
		why := staff.AsWorkers().Absence(m)
		member := memberView{Member: m, Enabled: m.IsEnabled(), Available: why == "", Reason: why}
		if member.Available {
			member.OnlyWorks = staff.Absence(m)
		}
		view.Members = append(view.Members, member)
	}
	if err := staff.Check(); err != nil {
		view.Ready, view.Reason = false, err.Error()
	}
	return view
}
