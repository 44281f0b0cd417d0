// Package runs has the commands that follow, stop, resume, apply and list runs.
package runs

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/console"
	"agent-team/internal/cli/launch"
	"agent-team/internal/cli/lookup"
	"agent-team/internal/cli/rosters"
	"agent-team/internal/cli/usage"
	"agent-team/internal/engine"
	"agent-team/internal/git"
	"agent-team/internal/history"
	"agent-team/internal/render"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
	"agent-team/internal/view/board"
)

// Group is what these commands use.
type Group struct {
	IO       console.Console
	Place    lookup.Place
	Runs     lookup.Finder
	Rosters  rosters.Files
	Launcher launch.Launcher
	// Team runs any command in this process, for the board.
	Team func(context.Context, board.Command) board.Output
}

// Commands returns them in the order of the help.
func (g Group) Commands() []*cobra.Command {
	return []*cobra.Command{
		g.watchCommand(), g.boardCommand(), g.resumeCommand(), g.stopCommand(), g.applyCommand(), g.prCommand(),
		g.reportCommand(), g.runsCommand(), g.statsCommand(), g.cleanCommand(),
	}
}

func (g Group) runsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "runs", Short: "list this project's runs, newest first"}
	flags := cmd.Flags()
	all := flags.Bool("all", false, "list the runs of every project")
	asJSON := usage.JSONFlag(flags)
	cmd.RunE = usage.WithContext(func(ctx context.Context, _ []string) error {
		project := g.Place.ScopeOfRuns(ctx, *all)
		list, skipped := history.Survey{Home: g.Place.Home, Project: project}.List(g.checkoutReader(ctx))
		g.IO.WarnSkipped(skipped)
		if *asJSON {
			return g.IO.PrintJSON(list)
		}
		g.printRuns(list, project)
		return nil
	})
	return cmd
}

// checkoutReader opens each project once, however many of its runs are looked for.
func (g Group) checkoutReader(ctx context.Context) history.CheckoutReader {
	var mu sync.Mutex
	repos := map[string]*git.Repo{}
	open := func(project string) (repo *git.Repo, err error) {
		mu.Lock()
		defer mu.Unlock()
		if repos[project] == nil {
			repos[project], err = git.Open(ctx, project, g.Place.Env)
		}
		return repos[project], err
	}
	return func(s *runstate.State) (*runstate.State, error) {
		repo, err := open(s.Start.Project)
		if err != nil {
			return nil, err
		}
		return engine.WithCheckout(ctx, repo, s)
	}
}

func (g Group) printRuns(list []history.Listed, project string) {
	if len(list) == 0 {
		g.IO.Say("no runs in %s", cmp.Or(project, "any project"))
		return
	}
	rows := [][]string{{"RUN", "STATUS", "CALLS", "COST", "TASK"}}
	unknown := 0
	for _, s := range list {
		status, task := string(s.Status.Status), sanitize.Line(s.Title(), 60)
		if s.Applied == nil {
			unknown++
		} else if *s.Applied {
			status += ", applied"
		}
		if project == "" {
			task += " (" + s.Project + ")"
		}
		rows = append(rows, []string{s.Run, status, fmt.Sprint(s.Calls), s.Cost(), task})
	}
	g.IO.PrintTable(rows)
	if unknown > 0 {
		g.IO.Say("%s not looked for in your files; to see whether one is applied: team status RUN",
			render.Count(unknown, "result"))
	}
}
