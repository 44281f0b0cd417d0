package cli

import (
	"context"

	"github.com/spf13/cobra"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/workflow/task"
)

func (a *app) replanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "replan RUN TEXT...",
		Short:   "get a new, audited plan, and keep the subtasks that it leaves alone",
		Example: `team replan RUN "leave the database schema alone"`,
	}
	flags := cmd.Flags()
	file := flags.StringP("file", "f", "", "read what to change from `FILE` (- for stdin)")
	var how manner
	how.addFlags(flags)
	cmd.RunE = withContext(func(ctx context.Context, args []string) error {
		text, err := a.textArgument("change", args[min(1, len(args)):], *file, maxTask)
		if err == nil && (text == "" || len(args) == 0) {
			err = fail.Usage("replan needs a run and what to change").Hint(`team replan RUN "what to change"`)
		}
		if err != nil {
			return err
		}
		return a.steer(ctx, args[0], engine.Message{Kind: task.Replan, Text: text}, how)
	})
	return cmd
}
