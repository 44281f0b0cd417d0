// Package console is a command's three streams.
//
// Results go to stdout and progress to stderr. Whatever a model or a repository wrote is
// printed through a Console, which removes anything that a terminal would act on.
package console

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"golang.org/x/term"

	"agent-team/internal/journal"
	"agent-team/internal/sanitize"
	"agent-team/internal/view/panel"
)

// Console prints for one command, and reads its input.
type Console struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Screen         *panel.Screen // Stderr, for as long as a run is shown
}

// New returns a console on the streams. env says what a terminal among them can draw.
func New(stdin io.Reader, stdout, stderr io.Writer, env []string) Console {
	return Console{Stdin: stdin, Stdout: stdout, Stderr: stderr, Screen: panel.NewScreen(stderr, env)}
}

// OnStderr returns a console that prints everything to Stderr, for when Stdout is kept for another result.
func (c Console) OnStderr() Console {
	c.Stdout = c.Stderr
	return c
}

// Print writes a result to stdout, with nothing in it that a terminal would act on.
func (c Console) Print(format string, args ...any) {
	fmt.Fprint(c.Stdout, sanitize.Text(fmt.Sprintf(format, args...)))
}

// Say writes one message to stderr, such as Say("warning: …").
func (c Console) Say(format string, args ...any) {
	fmt.Fprintf(c.Stderr, "team: %s\n", sanitize.Text(fmt.Sprintf(format, args...)))
}

// SayEach says each message after its kind, such as "hint".
func (c Console) SayEach(kind string, messages []string) {
	for _, message := range messages {
		c.Say("%s: %s", kind, message)
	}
}

// PrintJSON prints v, indented.
func (c Console) PrintJSON(v any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(v); err != nil {
		return err
	}
	_, err := io.WriteString(c.Stdout, sanitize.JSON(text.String()))
	return err
}

// PrintTable prints the rows in aligned columns.
func (c Console) PrintTable(rows [][]string) {
	table := tabwriter.NewWriter(c.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, sanitize.Text(strings.Join(row, "\t")))
	}
	_ = table.Flush() // as with every print, a closed stdout is not reported
}

// IsTerminal reports whether the stream is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// PrintEvent prints an event as it happens.
func (c Console) PrintEvent(e journal.Event) {
	if line := EventLine(e); line != "" {
		c.Screen.Println(line)
	}
}

// EventLine is an event as people read it.
// Further lines are indented, so that a model's words cannot pass for an event.
func EventLine(e journal.Event) string {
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
	return label + strings.ReplaceAll(sanitize.Text(JoinFilled("\n", e.Text, e.Detail)), "\n", "\n    ")
}

// WarnSkipped names the runs that a list leaves out.
func (c Console) WarnSkipped(skipped []error) {
	for _, err := range skipped {
		c.Say("warning: skipped: %v", err)
	}
}

// OnTerminal reports whether a person can see a question and type.
func (c Console) OnTerminal() bool { return IsTerminal(c.Stdin) && IsTerminal(c.Stdout) }

// Agrees asks a person. Without one, the answer is no.
func (c Console) Agrees(question string) bool {
	if !c.OnTerminal() {
		return false
	}
	ReleaseSignals()
	c.Print("%s [y/N] ", question)
	line, _ := bufio.NewReader(c.Stdin).ReadString('\n') // the end of input is a no
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(line)))
}
