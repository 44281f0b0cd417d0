// Package cli is the team command: flags in, text or JSON out.
//
// root.go lists the groups of the help, each of which is a package under commands/. What several
// groups use is in console, usage, lookup, rosters, show and launch.
package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agent-team/internal/agent/backend"
	"agent-team/internal/cli/console"
	"agent-team/internal/cli/lookup"
	"agent-team/internal/cli/rosters"
	"agent-team/internal/cli/usage"
	"agent-team/internal/confine"
	"agent-team/internal/fail"
	"agent-team/internal/home"
	"agent-team/internal/proc"
	"agent-team/internal/view/board"
)

// app is one start of team: where it was started, and its streams.
type app struct {
	place   lookup.Place
	io      console.Console
	runs    lookup.Finder
	rosters rosters.Files
}

func newApp(place lookup.Place, stdin io.Reader, stdout, stderr io.Writer) *app {
	streams := console.New(stdin, stdout, stderr, place.Env)
	return &app{place, streams, lookup.NewFinder(place, streams), rosters.At(place, streams)}
}

// Main runs the team command and returns its exit code.
func Main(args []string) int {
	ctx, stop := proc.Interruptible(context.Background())
	defer stop()
	h, noHome := home.Find()
	dir, noDir := os.Getwd()
	a := newApp(lookup.Place{Dir: dir, Env: os.Environ(), Home: h, State: home.State()}, os.Stdin, os.Stdout, os.Stderr)
	return fail.Report(os.Stderr, "team", a.execute(ctx, args, cmp.Or(noHome, noDir)))
}

// execute runs one command line.
// missing is why the home or the folder is unknown, which only help and version can do without.
func (a *app) execute(ctx context.Context, args []string, missing error) error {
	root := a.root()
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.HasSubCommands() || cmd.Name() == "version" {
			return nil
		}
		return missing
	}
	args = append([]string{}, args...) // cobra takes nil for os.Args
	switch usage.Arg(args, 0) {
	case "--version":
		args[0] = "version"
	case "help": // cobra's own exits 0 for an unknown command
		args = append(args[1:], "--help")
	case cobra.ShellCompRequestCmd, cobra.ShellCompNoDescRequestCmd:
		walk(root, a.addCompletions) // only now, since cobra keeps them for the life of the process
	}
	if cmd, _, err := root.Find(args); err == nil {
		args = joinOptionalNumbers(cmd.Flags(), args)
	}
	root.SetArgs(args)
	return a.blameSandbox(root.ExecuteContext(ctx))
}

// blameSandbox gives a failure that the host session's sandbox has caused the one hint that helps.
func (a *app) blameSandbox(err error) error {
	if err == nil || !backend.InHostSandbox(a.place.Env) {
		return err
	}
	code := fail.Failed
	if known, ok := errors.AsType[*fail.Error](err); ok {
		code = known.Code
	}
	switch text := err.Error(); {
	case strings.Contains(text, backend.HostSandboxHint):
		return fail.New(code, "%s", text)
	case strings.Contains(text, backend.HostSandboxCause):
		return fail.New(code, "%s", text).Hint(backend.HostSandboxHint)
	case confine.Denial(text) != "":
		return fail.New(code, "%s; %s", text, backend.HostSandboxCause).Hint(backend.HostSandboxHint)
	}
	return err
}

// joinOptionalNumbers lets a flag whose number may be left out take it as the next word, as in `--wait 30`.
func joinOptionalNumbers(flags *pflag.FlagSet, args []string) []string {
	for i := 0; i+1 < len(args) && args[i] != "--"; i++ {
		name, long := strings.CutPrefix(args[i], "--")
		flag := flags.Lookup(name)
		optional := long && flag != nil && flag.NoOptDefVal != "" && flag.Value.Type() == "float64"
		if _, err := strconv.ParseFloat(args[i+1], 64); optional && err == nil {
			args = slices.Replace(args, i, i+2, args[i]+"="+args[i+1])
		}
	}
	return args
}

func (a *app) enable(ctx context.Context, member string) error {
	return a.execute(ctx, []string{"roster", "enable", member}, nil)
}

// captured runs a command in this process, with no terminal.
func (a *app) captured(ctx context.Context, c board.Command) board.Output {
	var stdout, stderr sharedText
	place := a.place
	place.Dir = cmp.Or(c.Dir, place.Dir)
	err := newApp(place, strings.NewReader(c.Stdin), &stdout, &stderr).execute(ctx, c.Args, nil)
	return board.Output{Stdout: stdout.text.String(), Stderr: stderr.text.String(), Err: err}
}

// sharedText can be written from several goroutines, as a real stream can.
type sharedText struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *sharedText) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}
