package runs

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/usage"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/fail"
	"agent-team/internal/history"
	"agent-team/internal/journal"
	"agent-team/internal/render"
)

func (g Group) cleanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "clean [RUN]",
		Short: "free disk space; no work is lost",
		Long: `Without RUN it covers each of this project's runs that is not running. Refs, branches and
journals stay, so a cleaned run can still be resumed, applied and undone. Ignored files in a
worktree, such as build output, go with it. --forget removes runs whole.`,
		Example: `team clean
team clean --forget --older-than 30d`,
	}
	flags := cmd.Flags()
	all := flags.Bool("all", false, "cover the runs of every project")
	var f forgetFlags
	f.add(flags)
	asJSON := usage.JSONFlag(flags)
	cmd.RunE = usage.WithContext(func(ctx context.Context, args []string) error {
		if f.forget || f.force || flags.Changed("older-than") {
			return g.forget(ctx, usage.Arg(args, 0), f, *all, *asJSON)
		}
		sweeps, err := g.clean(ctx, usage.Arg(args, 0), *all)
		if *asJSON {
			return errors.Join(err, g.IO.PrintJSON(sweeps))
		}
		removed := 0
		for _, sweep := range sweeps {
			if sweep.Removed {
				removed++
			} else {
				g.IO.Print("kept %s: %s\n", sweep.Dir, sweep.Reason)
			}
		}
		g.IO.Print("removed %s\n", render.Count(removed, "worktree"))
		return err
	})
	return cmd
}

func (g Group) clean(ctx context.Context, id string, all bool) ([]workspace.Sweep, error) {
	sweeps := []workspace.Sweep{}
	sweep := func(id string) error {
		r, err := g.Runs.Open(ctx, id)
		if err != nil {
			return err
		}
		defer r.Close()
		swept, err := workspace.NewPool(r).Clean(ctx)
		sweeps = append(sweeps, swept...)
		return err
	}
	if id != "" {
		err := sweep(id)
		return sweeps, err
	}
	if _, err := g.Place.Project(ctx); err != nil && !all {
		return sweeps, fail.Usage("%s is in no project", g.Place.Dir).
			Hint("to clean up after every project: team clean --all")
	}
	for dir, err := range history.All(g.Place.Home, g.Place.ScopeOfRuns(ctx, all)) {
		if err == nil && hasWorktrees(dir) {
			err = sweep(filepath.Base(dir))
		}
		if err != nil {
			g.IO.Say("warning: skipped: %v", err)
		}
	}
	return sweeps, ctx.Err()
}

func hasWorktrees(dir string) bool {
	start, err := journal.ReadStart(dir)
	if err == nil {
		_, err = os.Stat(start.Worktrees)
	}
	return err == nil
}
