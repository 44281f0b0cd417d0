package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"agent-team/internal/engine/workspace"
	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/workflow/task"
)

type pathResult struct {
	Run     string `json:"run"`
	Subtask string `json:"subtask"`
	Dir     string `json:"dir"`
}

func (a *app) pathCommand() *cobra.Command {
	return withJSON(a.path, &cobra.Command{
		Use:     "path RUN SUBTASK",
		Short:   "print a subtask's worktree",
		Long:    "A worktree that team clean removed is made again.",
		Example: `cd "$(team path RUN api)"`,
	})
}

func (a *app) path(ctx context.Context, args []string, asJSON bool) error {
	if len(args) < 2 {
		return fail.Usage("path needs a run and a subtask").Hint("see them: team status")
	}
	state, job, err := a.worktreeOf(ctx, args[0], args[1])
	if err != nil {
		return err
	}
	if err := workspace.Lend(state.Start.Worktree(job)); err != nil {
		return err
	}
	if asJSON {
		return a.printJSON(pathResult{args[0], args[1], state.Start.Worktree(job)})
	}
	a.print("%s\n", state.Start.Worktree(job))
	return nil
}

// worktreeOf finds the job that a command line names, and makes its worktree again if that was cleaned away.
func (a *app) worktreeOf(ctx context.Context, id, subtask string) (*runstate.State, journal.JobID, error) {
	reader, err := a.readRun(ctx, id)
	if err != nil {
		return nil, "", err
	}
	job, err := task.FindJob(id, reader.Plan, subtask)
	if err != nil {
		return nil, "", err
	}
	started := reader.Job(job).Head.Commit != ""
	// A worktree that was made ahead is nobody's to edit: it goes again if the plan changes.
	ahead := !started && job.Subtask() != "" && reader.Job(job+":merge").Head.Commit == ""
	if _, err := os.Stat(reader.Start.Worktree(job)); err == nil && !ahead {
		return reader.State, job, nil
	}
	if !started {
		return nil, "", fail.Usage("%s has not started, so it has no worktree", subtask).Hint("see where it stands: team status %s", id)
	}
	r, err := a.openRun(ctx, id)
	if err != nil {
		return nil, "", err
	}
	defer r.Close()
	return reader.State, job, workspace.NewPool(r).Workspace(job).Remake(ctx)
}
