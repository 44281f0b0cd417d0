package cli

import (
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"agent-team/internal/cli/demo"
	"agent-team/internal/home"
)

func demoCommand() command {
	return command{
		name: "demo", summary: "watch a run with scripted members; needs no agent CLI or login",
		help:  "All that it makes stays in one temporary folder.",
		setup: onlyJSON((*app).demo),
	}
}

func (a *app) demo(ctx context.Context, _ []string, asJSON bool) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	root, err := os.MkdirTemp("", "team-demo-")
	if err != nil {
		return err
	}
	a.dir, a.home, a.state = filepath.Join(root, "project"), home.Dir(filepath.Join(root, "home")), filepath.Join(root, "state")
	if err := demo.Make(ctx, a.dir, a.home, shellQuote(self)+" demo-member --", a.env); err != nil {
		return err
	}
	a.say("demo: the members are scripted, and no model is called. The worktrees, gates and merges are real.")
	a.say("demo: team run %q", demo.Task)
	r, err := a.create(ctx, runFlags{}, []string{demo.Task})
	if err != nil {
		return err
	}
	defer a.say("demo: to look around: cd %s && export AGENT_TEAM_HOME=%s && team diff", shellQuote(a.dir), shellQuote(string(a.home)))
	return a.launch(ctx, r, manner{json: asJSON})
}

func demoMemberCommand() command {
	return command{
		name: "demo-member", args: "PROMPT", summary: "answer as one of the demo's scripted members", maxArgs: anyArgs,
		setup: func(*pflag.FlagSet) action {
			return func(_ context.Context, a *app, _ []string) error {
				reply, err := demo.Answer(a.dir, a.env)
				a.print("%s", reply)
				return err
			}
		},
	}
}
