package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"agent-team/internal/engine/workspace"
	"agent-team/internal/fail"
	"agent-team/internal/history"
	"agent-team/internal/journal"
	"agent-team/internal/render"
)

func (a *app) cleanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "clean [RUN]",
		Short: "remove worktrees whose files are safe in a ref",
		Long: `Without RUN it covers each of this project's runs that is not running. Refs, branches and
journals stay, so a cleaned run can still be resumed, applied and undone. Ignored files in a
worktree, such as build output, go with it.`,
	}
	flags := cmd.Flags()
	all := flags.Bool("all", false, "cover the runs of every project")
	asJSON := jsonFlag(flags)
	cmd.RunE = withContext(func(ctx context.Context, args []string) error {
		sweeps, err := a.clean(ctx, arg(args, 0), *all)
		if *asJSON {
			return errors.Join(err, a.printJSON(sweeps))
		}
		removed := 0
		for _, sweep := range sweeps {
			if sweep.Removed {
				removed++
			} else {
				a.print("kept %s: %s\n", sweep.Dir, sweep.Reason)
			}
		}
		a.print("removed %s\n", render.Count(removed, "worktree"))
		return err
	})
	return cmd
}

func (a *app) clean(ctx context.Context, id string, all bool) ([]workspace.Sweep, error) {
	sweeps := []workspace.Sweep{}
	sweep := func(id string) error {
		r, err := a.openRun(ctx, id)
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
	if _, err := a.project(ctx); err != nil && !all {
		return sweeps, fail.Usage("%s is in no project", a.dir).Hint("to clean up after every project: team clean --all")
	}
	for dir, err := range history.All(a.home, a.scopeOfRuns(ctx, all)) {
		if err == nil && hasWorktrees(dir) {
			err = sweep(filepath.Base(dir))
		}
		if err != nil {
			a.say("warning: skipped: %v", err)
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
