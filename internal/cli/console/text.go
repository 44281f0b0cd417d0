package console

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"agent-team/internal/sanitize"
)

// OrEmpty keeps a list from being printed as null.
func OrEmpty[T any](list []T) []T { return append([]T{}, list...) }

// WriteSection writes an indented table under its title, or nothing for no rows.
func WriteSection(out *strings.Builder, title string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	var aligned strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(w, "\t", sanitize.Line(cell, len(cell)))
		}
		fmt.Fprintln(w)
	}
	_ = w.Flush() // a strings.Builder takes every write
	fmt.Fprintf(out, "\n%s:\n", title)
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintln(out, strings.TrimRight(line, " \n"))
	}
}

// Labelled is text after its label, or nothing when there is no text.
func Labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + text
}

// JoinFilled joins the parts that are not empty.
func JoinFilled(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
