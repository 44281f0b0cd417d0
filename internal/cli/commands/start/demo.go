package start

import (
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/demo"
	"agent-team/internal/cli/launch"
	"agent-team/internal/cli/lookup"
	"agent-team/internal/cli/rosters"
	"agent-team/internal/cli/usage"
	"agent-team/internal/engine"
	"agent-team/internal/home"
	"agent-team/internal/roster"
	"agent-team/internal/sanitize"
	"agent-team/internal/workflow/task"
)

func (g Group) demoCommand() *cobra.Command {
	return usage.WithJSON(g.demo, &cobra.Command{
		Use:   "demo",
		Short: "watch a run with scripted members; needs no agent CLI or login",
		Long:  "All that it makes stays in one temporary folder.",
	})
}

func (g Group) demo(ctx context.Context, _ []string, asJSON bool) error {
	if err := g.Place.RefuseInsideRun(); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	root, err := os.MkdirTemp("", "team-demo-")
	if err != nil {
		return err
	}
	place := lookup.Place{
		Dir:   filepath.Join(root, "project"),
		Env:   g.Place.Env,
		Home:  home.Dir(filepath.Join(root, "home")),
		State: filepath.Join(root, "state"),
	}
	member := sanitize.ShellQuote(self) + " demo-member --"
	if err := demo.Make(ctx, place.Dir, place.Home, member, place.Env); err != nil {
		return err
	}
	g.IO.Say("demo: the members are scripted, and no model is called. The worktrees, gates and merges are real.")
	g.IO.Say("demo: team run %q", demo.Task)
	order := launch.Order{Order: engine.Order{Kind: task.Kind.Name, Task: demo.Task}, CheckStaff: roster.Staff.Check}
	order.Repo, err = place.Project(ctx)
	if err != nil {
		return err
	}
	order.Roster, err = rosters.At(place, g.IO).LoadFor(order.Repo)
	if err != nil {
		return err
	}
	defer g.IO.Say("demo: to see it on the board: cd %s && AGENT_TEAM_HOME=%s %s board",
		sanitize.ShellQuote(place.Dir), sanitize.ShellQuote(string(place.Home)), sanitize.ShellQuote(self))
	return launch.New(place, g.IO).Start(ctx, order, launch.Options{JSON: asJSON})
}
