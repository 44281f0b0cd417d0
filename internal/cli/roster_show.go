package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"agent-team/internal/plain"
	"agent-team/internal/roster"
	"agent-team/internal/run"
)

func rosterShowCommand() command {
	return command{
		name:    "roster show",
		summary: "list the members, and who holds each seat now",
		help:    "Seats are shown as a run from this shell would fill them. No model is called.",
		setup: func(flags *pflag.FlagSet) action {
			session := flags.Bool("session", false, "show the seats as a run under --session would fill them")
			asJSON := jsonFlag(flags)
			return func(ctx context.Context, a *app, _ []string) error {
				r, err := roster.Load(a.home)
				if err != nil {
					return err
				}
				view := viewRoster(roster.Staff{Roster: r, Hosted: *session, Unavailable: run.Availability(ctx, r, a.env)})
				if *asJSON {
					return a.printJSON(view)
				}
				a.sayEach("warning", r.Warnings)
				a.print("%s", view.text())
				return nil
			}
		},
	}
}

// rosterView is the result of `team roster show`: the merged roster, and how it stands on this machine.
type rosterView struct {
	*roster.Roster
	Members []memberView    `json:"members"`
	Seats   []roster.Holder `json:"seats"`
	Ready   bool            `json:"ready"`
	Reason  string          `json:"reason,omitempty"` // why a run cannot start
}

type memberView struct {
	roster.Member
	Enabled   bool   `json:"enabled"`
	Available bool   `json:"available"`
	Reason    string `json:"reason,omitempty"` // why it is not available
}

func viewRoster(staff roster.Staff) rosterView {
	view := rosterView{Roster: staff.Roster, Seats: staff.Lineup(), Ready: true}
	for _, m := range staff.Roster.Members {
		why := staff.AsWorkers().Absence(m)
		view.Members = append(view.Members, memberView{m, m.IsEnabled(), why == "", why})
	}
	if err := staff.Check(); err != nil {
		view.Ready, view.Reason = false, err.Error()
	}
	return view
}

func (v rosterView) text() string {
	var out strings.Builder
	fmt.Fprintf(&out, "Roster: %s\n", rosterSource(v.Roster))
	writeRosterTable(&out, "Members", v.memberRows())
	writeRosterTable(&out, "Seats", v.seatRows())
	var policies [][]string
	for _, policy := range v.Policies {
		policies = append(policies, []string{"- " + policy})
	}
	writeRosterTable(&out, "Policies", policies)
	writeRosterTable(&out, "Project", v.projectRows())
	writeRosterTable(&out, "Rules", v.ruleRows())
	if !v.Ready {
		fmt.Fprintf(&out, "\nA run cannot start: %s\nFor what to do: team roster check\n", v.Reason)
	}
	return out.String()
}

func (v rosterView) memberRows() (rows [][]string) {
	for _, m := range v.Members {
		method := m.Invoke.Method
		if m.External() {
			method = roster.ExternalBackend
		}
		about := m.Reason
		if m.Available {
			about = joinFilled("; ", "ready", strings.Join(m.Strengths, ", "), labelled("budget:", m.Budget))
		}
		rows = append(rows, []string{m.Name, cmp.Or(joinFilled("/", m.Provider, m.ModelArg()), "-"), method, about})
	}
	return rows
}

func (v rosterView) seatRows() (rows [][]string) {
	for _, h := range v.Seats {
		seat := joinFilled(" ", h.Seat, labelled("of", h.Judges))
		if h.Member == "" {
			rows = append(rows, []string{seat, "nobody", ""}) // the last lines say why
		} else {
			rows = append(rows, []string{seat, h.Member, h.Why})
		}
	}
	return rows
}

func (v rosterView) projectRows() (rows [][]string) {
	add := func(label string, values []string) {
		for _, value := range values {
			rows = append(rows, []string{label, value})
		}
	}
	add("setup", run.Commands(v.Project.Setup))
	add("copy", v.Project.Copy)
	add("subtask gate", run.Commands(v.Project.Gates.Subtask))
	add("integration gate", run.Commands(v.Project.Gates.Integration))
	return rows
}

func (v rosterView) ruleRows() [][]string {
	r := v.Rules
	return [][]string{
		{fmt.Sprintf("independence %s, max_audit_cycles %d, max_rework_cycles %d, commit %t", r.Independence, r.MaxAuditCycles, r.MaxReworkCycles, r.Commit)},
		{fmt.Sprintf("max_subtasks %d, max_parallel %d, call_timeout %s, gate_timeout %s", r.MaxSubtasks, r.MaxParallel, r.CallTimeout, r.GateTimeout)},
	}
}

// writeRosterTable writes nothing for no rows.
func writeRosterTable(out *strings.Builder, title string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	var aligned strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(w, "\t", plain.Line(cell, len(cell)))
		}
		fmt.Fprintln(w)
	}
	_ = w.Flush() // a strings.Builder takes every write
	fmt.Fprintf(out, "\n%s:\n", title)
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintln(out, strings.TrimRight(line, " \n"))
	}
}

func joinFilled(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// labelled is "" when there is no value to label.
func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + " " + value
}
