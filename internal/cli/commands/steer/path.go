package steer

import (
	"context"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/usage"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/fail"
)

// PathResult is the JSON that team path prints.
type PathResult struct {
	Run     string `json:"run"`
	Subtask string `json:"subtask"`
	Dir     string `json:"dir"`
}

func (g Group) pathCommand() *cobra.Command {
	return usage.WithJSON(g.path, &cobra.Command{
		Use:     "path RUN SUBTASK",
		Short:   "print a subtask's worktree",
		Long:    "A worktree that team clean removed is made again.",
		Example: `cd "$(team path RUN api)"`,
	})
}

func (g Group) path(ctx context.Context, args []string, asJSON bool) error {
	if len(args) < 2 {
		return fail.Usage("path needs a run and a subtask").Hint("see them: team status")
	}
	state, job, err := g.Runs.WorktreeOf(ctx, args[0], args[1])
	if err != nil {
		return err
	}
	if err := workspace.Lend(state.Start.Worktree(job)); err != nil {
		return err
	}
	if asJSON {
		return g.IO.PrintJSON(PathResult{state.Start.Run, args[1], state.Start.Worktree(job)})
	}
	g.IO.Print("%s\n", state.Start.Worktree(job))
	return nil
}
