// Package cli is the team command: flags in, text or JSON out.
//
// Progress goes to stderr and results to stdout. Whatever a model or a
// repository wrote is printed through app.print, which keeps it text.
package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"agent-team/internal/fail"
	"agent-team/internal/home"
	"agent-team/internal/panel"
	"agent-team/internal/plain"
	"agent-team/internal/proc"
	"agent-team/internal/version"
)

// app is the outside world as a command sees it.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	screen         *panel.Screen // stderr, for as long as a run is shown
	env            []string
	dir            string
	home           home.Dir
	state          string // where runs keep their worktrees
}

// Main runs the team command and returns its exit code.
func Main(args []string) int {
	ctx, stop := proc.Interruptible(context.Background())
	defer stop()
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, env: os.Environ(), state: home.State()}
	a.screen = panel.NewScreen(a.stderr, a.env)
	return fail.Report(a.stderr, "team", a.main(ctx, args))
}

func (a *app) main(ctx context.Context, args []string) (err error) {
	switch arg(args, 0) {
	case "", "-h", "--help":
		printOverview(a.stdout)
		return nil
	case "help":
		return a.main(ctx, append(args[1:], "--help"))
	case "--version", "version":
		a.print("team %s\n", version.String())
		return nil
	}
	if a.home, err = home.Find(); err != nil {
		return err
	}
	if a.dir, err = os.Getwd(); err != nil {
		return err
	}
	return a.dispatch(ctx, args)
}

func (a *app) dispatch(ctx context.Context, args []string) error {
	var names []string
	var family []command
	for _, c := range commands() {
		first, second, _ := strings.Cut(c.name, " ")
		names = append(names, first)
		switch {
		case first != args[0]:
		case second == "":
			return c.run(ctx, a, args[1:])
		case second == arg(args, 1):
			return c.run(ctx, a, args[2:])
		default:
			family = append(family, c)
		}
	}
	if len(family) > 0 {
		return a.chooseSubcommand(args, family)
	}
	err := fail.Usage("unknown command %q", args[0])
	if near := fail.Closest(args[0], names); near != "" {
		return err.Hint("did you mean: team %s", near)
	}
	return err.Hint("see: team --help")
}

func (a *app) chooseSubcommand(args []string, family []command) error {
	if slices.Contains([]string{"", "-h", "--help"}, arg(args, 1)) {
		printCommands(a.stdout, family)
		return nil
	}
	var names []string
	for _, c := range family {
		names = append(names, strings.TrimPrefix(c.name, args[0]+" "))
	}
	return fail.Usage("unknown command %q; %s", args[0]+" "+args[1], fail.Choices(args[1], names))
}

// print writes a result to stdout, with nothing in it that a terminal would act on.
func (a *app) print(format string, args ...any) {
	fmt.Fprint(a.stdout, plain.Text(fmt.Sprintf(format, args...)))
}

// say writes one message to stderr, such as say("warning: …").
func (a *app) say(format string, args ...any) {
	fmt.Fprintf(a.stderr, "team: %s\n", plain.Text(fmt.Sprintf(format, args...)))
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
