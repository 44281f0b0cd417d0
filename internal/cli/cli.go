// Package cli is the team command: flags in, text or JSON out.
//
// overview.go lists the commands. Each is in the file of its name, and those of
// a family, such as roster, are in the files that begin with the family's.
//
// Progress goes to stderr and results to stdout. Whatever a model or a
// repository wrote is printed through app.print, which keeps it text.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/home"
	"agent-team/internal/proc"
	"agent-team/internal/view/panel"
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
		return versionCommand().run(ctx, a, args[1:]) // it needs no home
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

// project opens the repository that the user stands in.
func (a *app) project(ctx context.Context) (*git.Repo, error) {
	repo, err := git.Open(ctx, a.dir, a.env)
	if errors.Is(err, git.ErrNotRepository) {
		return nil, fail.Usage("%s is not in a git repository, and a run keeps its work in one", a.dir).
			Hint("go to your project, or make this folder one: git init")
	}
	return repo, err
}

// projectIfAny is project for a command that also works outside one, where it returns nil.
func (a *app) projectIfAny(ctx context.Context) (*git.Repo, error) {
	repo, err := git.Open(ctx, a.dir, a.env)
	if errors.Is(err, git.ErrNotRepository) {
		return nil, nil
	}
	return repo, err
}

func (a *app) world() engine.World {
	return engine.World{Home: a.home, State: a.state, Env: a.env, Tell: a.printEvent}
}

// refuseToMember keeps a model that works in a run from widening its own authority.
func (a *app) refuseToMember(deed string) error {
	return a.refuseIfMember(deed, "leave that to the user")
}

func (a *app) refuseInsideRun() error {
	return a.refuseIfMember("start or steer a run", "do the work yourself")
}

func (a *app) refuseIfMember(deed, instead string) error {
	if id := proc.Getenv(a.env, "TEAM_RUN"); id != "" {
		return fail.Usage("this is a member of run %s, and a member cannot %s", id, deed).Hint("%s", instead)
	}
	return nil
}
