package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"golang.org/x/term"

	"agent-team/internal/plain"
)

// print writes a result to stdout, with nothing in it that a terminal would act on.
func (a *app) print(format string, args ...any) {
	fmt.Fprint(a.stdout, plain.Text(fmt.Sprintf(format, args...)))
}

// say writes one message to stderr, such as say("warning: …").
func (a *app) say(format string, args ...any) {
	fmt.Fprintf(a.stderr, "team: %s\n", plain.Text(fmt.Sprintf(format, args...)))
}

func (a *app) sayEach(kind string, messages []string) {
	for _, message := range messages {
		a.say("%s: %s", kind, message)
	}
}

func (a *app) printJSON(v any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(v); err != nil {
		return err
	}
	_, err := io.WriteString(a.stdout, plain.JSON(text.String()))
	return err
}

// orEmpty keeps a list from being printed as null.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

func (a *app) printTable(rows [][]string) {
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, plain.Text(strings.Join(row, "\t")))
	}
	_ = table.Flush() // as with every print, a closed stdout is not ours to report
}

// writeSection writes an indented table under its title, or nothing for no rows.
func writeSection(out *strings.Builder, title string, rows [][]string) {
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

// labelled is text after its label, or nothing when there is no text.
func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + text
}

func joinFilled(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// shellQuote makes text one word of a command to paste.
func shellQuote(text string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:@+"
	if text != "" && strings.Trim(text, safe) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
