// Package cli is the team command: flags in, text or JSON out.
//
// commands.go lists the commands. Each is in the file of its name, and those of
// a family, such as roster, are in the files that begin with the family's.
//
// Progress goes to stderr and results to stdout. Whatever a model or a
// repository wrote is printed through app.print, which keeps it text.
package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/history"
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
	var noHome, noDir error
	a.home, noHome = home.Find()
	a.dir, noDir = os.Getwd()
	return fail.Report(a.stderr, "team", a.execute(ctx, args, cmp.Or(noHome, noDir)))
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
	return engine.World{Home: a.home, State: a.state, Env: a.env, Tell: a.printEvent, Summarize: history.Summarize}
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
