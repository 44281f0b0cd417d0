package cli

import (
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/demo"
	"agent-team/internal/home"
)

func (a *app) demoCommand() *cobra.Command {
	return withJSON(a.demo, &cobra.Command{
		Use:   "demo",
		Short: "watch a run with scripted members; needs no agent CLI or login",
		Long:  "All that it makes stays in one temporary folder.",
	})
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

func (a *app) demoMemberCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "demo-member PROMPT...", Short: "answer as one of the demo's scripted members"}
	cmd.RunE = withContext(func(_ context.Context, _ []string) error {
		reply, err := demo.Answer(a.dir, a.env)
		a.print("%s", reply)
		return err
	})
	return cmd
}
