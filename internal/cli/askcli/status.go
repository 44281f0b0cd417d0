package askcli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"agent-team/internal/agent/channel"
	"agent-team/internal/fail"
	"agent-team/internal/home"
)

// Inquire answers --status or --channels for a built-in backend.
func (c Console) Inquire(h home.Dir, backendName string, o Options, words []string) error {
	switch {
	case len(words) > 0:
		return fail.Usage("--status and --channels take no prompt").Hint("name a channel with -c")
	case o.Status:
		return exitError(c.status(h, o))
	default:
		return c.channels(h, backendName, o)
	}
}

// status prints what one channel remembers.
func (c Console) status(h home.Dir, o Options) error {
	state, err := channel.Load(h, o.Channel)
	if err != nil {
		return err
	}
	if o.JSON {
		return c.printJSON(state)
	}
	if state.Session == "" {
		return c.print(fmt.Sprintf("channel %q has no conversation yet\n", o.Channel))
	}
	rows := [][]string{
		{"channel", state.Channel},
		{"session", state.Session},
		{"last used", state.LastUsed},
		{"directory", state.Dir},
		{"mode", string(state.Mode)},
		{"model", state.Model},
		{"transcript", channel.TranscriptPath(h, o.Channel)},
	}
	if state.Agent != "" {
		rows = slices.Insert(rows, 1, []string{"agent", state.Agent})
	}
	return c.printTable(rows)
}

// channels lists a backend's channels.
func (c Console) channels(h home.Dir, backendName string, o Options) error {
	states, err := channel.List(h)
	if err != nil {
		for problem := range strings.SplitSeq(err.Error(), "\n") {
			c.Notice(problem)
		}
	}
	states = slices.DeleteFunc(states, func(s channel.State) bool { return s.Backend != backendName })
	if o.JSON {
		return c.printJSON(states)
	}
	if len(states) == 0 {
		c.Notice("there are no channels yet")
		return nil
	}
	rows := [][]string{{"CHANNEL", "LAST USED", "MODE", "MODEL", "DIRECTORY"}}
	for _, s := range states {
		rows = append(rows, []string{s.Channel, s.LastUsed, string(s.Mode), s.Model, s.Dir})
	}
	return c.printTable(rows)
}

func (c Console) printTable(rows [][]string) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = cmp.Or(row[i], "-")
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return c.print(text.String())
}
