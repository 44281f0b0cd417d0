package members

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agent-team/internal/cli/console"
	"agent-team/internal/roster"
)

// text is the roster for a person or, in short, for a host model that reads it before
// each run and has no use for origins, disabled members or the engine's own limits.
// The first column of every table's rows is the origin.
func (v RosterView) text(short bool) string {
	var out strings.Builder
	fmt.Fprintf(&out, "Roster: %s\n", rosterSource(v.Roster))
	if v.Untrusted != nil {
		fmt.Fprintf(&out, "Left out, since it is not trusted: %s\n", v.Untrusted.File)
	}
	table := func(title string, header []string, rows [][]string) {
		if header != nil {
			rows = slices.Insert(rows, 0, header)
		}
		for i := 0; short && i < len(rows); i++ {
			rows[i] = rows[i][1:]
		}
		console.WriteSection(&out, title, rows)
	}
	table("Members", []string{"FROM", "NAME", "MODEL", "METHOD", "STATE"}, v.memberRows(short))
	table("Seats", []string{"FROM", "SEAT", "HELD BY", "NOTE"}, v.seatRows())
	table("Policies", nil, v.policyRows())
	table("Instructions", nil, v.instructionRows())
	table("Project", nil, v.projectRows())
	table("Rules", nil, v.ruleRows(short))
	if !v.Ready {
		fmt.Fprintf(&out, "\nA run cannot start: %s\n", v.Reason)
	}
	if v.Untrusted != nil {
		fmt.Fprintln(&out, "The user can allow it with: team trust")
	} else if !v.Ready {
		fmt.Fprintln(&out, "For what to do: team roster check")
	}
	return out.String()
}

func (v RosterView) memberRows(short bool) (rows [][]string) {
	for _, m := range v.Members {
		if short && !m.Enabled {
			continue
		}
		method := m.Invoke.Method
		if m.External() {
			method = roster.ExternalBackend
		}
		about := m.Reason
		if m.Available {
			state := "ready"
			if m.OnlyWorks != "" {
				state = "cannot audit, verify or review (" + m.OnlyWorks + ")"
			}
			about = console.JoinFilled("; ", state, strings.Join(m.Strengths, ", "),
				console.Labelled("languages: ", strings.Join(m.Languages, ", ")), console.Labelled("budget: ", m.Budget))
		}
		model := cmp.Or(console.JoinFilled("/", m.Provider, m.ModelArg()), "-")
		rows = append(rows, []string{v.From("members." + m.Name), m.Name, model, method, about})
	}
	return rows
}

func (v RosterView) seatRows() (rows [][]string) {
	for _, h := range v.Seats {
		from := cmp.Or(v.From("assignment."+h.Seat), "-")
		seat := console.JoinFilled(" ", h.Seat, console.Labelled("of ", h.Judges))
		if h.Member == "" {
			rows = append(rows, []string{from, seat, "nobody", ""}) // the last lines say why
		} else {
			rows = append(rows, []string{from, seat, h.Member, h.Why})
		}
	}
	return rows
}

func (v RosterView) policyRows() (rows [][]string) {
	for i, policy := range v.Policies {
		rows = append(rows, []string{v.From(fmt.Sprintf("policies[%d]", i)), "- " + policy})
	}
	return rows
}

func (v RosterView) instructionRows() (rows [][]string) {
	for _, seat := range slices.Sorted(maps.Keys(v.Instructions)) {
		for i, text := range v.Instructions[seat] {
			rows = append(rows, []string{v.From(roster.InstructionKey(seat, i)), seat, text})
		}
	}
	return rows
}

func (v RosterView) projectRows() (rows [][]string) {
	add := func(key, label string, values []string) {
		for _, value := range values {
			rows = append(rows, []string{v.From("project." + key), label, value})
		}
	}
	add("setup", "setup", commandLines(v.Project.Setup))
	add("copy", "copy", v.Project.Copy)
	add("squads", "squad", v.Project.Squads)
	if !v.Project.Detects() {
		add("detect", "detect", []string{"false"})
	}
	add("gates.subtask", "subtask gate", commandLines(v.Project.Gates.Subtask))
	add("gates.integration", "integration gate", commandLines(v.Project.Gates.Integration))
	return rows
}

func commandLines(commands []roster.Command) (lines []string) {
	for _, c := range commands {
		lines = append(lines, c.String())
	}
	return lines
}

// ruleRows puts the rules that one layer set together, a few to a line.
func (v RosterView) ruleRows(short bool) (rows [][]string) {
	const perLine = 5
	var layers []string
	set := map[string][]string{}
	for rule := range v.Rules.All() {
		from := ""
		if !short {
			from = cmp.Or(v.From("rules."+rule.Key), string(roster.BundledLayer))
		} else if !rule.Short() {
			continue
		}
		if set[from] == nil {
			layers = append(layers, from)
		}
		set[from] = append(set[from], rule.String())
	}
	for _, from := range layers {
		for line := range slices.Chunk(set[from], perLine) {
			rows = append(rows, []string{from, strings.Join(line, ", ")})
		}
	}
	return rows
}

// rosterSource says where the members came from.
func rosterSource(r *roster.Roster) string {
	files := strings.Join(r.Files, ", ")
	switch {
	case !r.Bundled:
		return files
	case files == "":
		return "the bundled members"
	default:
		return "the bundled members, with " + files
	}
}
