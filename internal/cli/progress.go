package cli

import (
	"strings"

	"agent-team/internal/journal"
	"agent-team/internal/plain"
)

// printEvent prints an event as it happens.
func (a *app) printEvent(e journal.Event) {
	if line := eventLine(e); line != "" {
		a.screen.Println(line)
	}
}

// eventLine is an event as people read it. Further lines are indented, so that a model's words cannot pass for an event.
func eventLine(e journal.Event) string {
	if e.Text == "" {
		return ""
	}
	label := "team: "
	if e.Job != "" {
		label = "[" + e.Job.String() + "] "
	}
	if e.Type == journal.Warned || e.Type == journal.FellBack {
		label += string(e.Type) + ": "
	}
	return label + strings.ReplaceAll(plain.Text(joinFilled("\n", e.Text, e.Detail)), "\n", "\n    ")
}
