package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/workflow/task"
)

func (a *app) acceptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "accept RUN SUBTASK --reason TEXT",
		Short:   "overrule a subtask's verifier; never a red gate",
		Example: `team accept RUN api --reason "the finding is about code that we will delete"`,
	}
	flags := cmd.Flags()
	m := engine.Message{Kind: task.Accept}
	flags.StringVar(&m.Text, "reason", "", "`TEXT` that says why, for the report")
	var how manner
	how.addFlags(flags)
	cmd.RunE = withContext(func(ctx context.Context, args []string) error {
		if m.Subtask = arg(args, 1); m.Subtask == "" || strings.TrimSpace(m.Text) == "" {
			return fail.Usage("accept needs a run, a subtask and a reason").Hint(`team accept RUN SUBTASK --reason "why"`)
		}
		return a.steer(ctx, args[0], m, how)
	})
	return cmd
}
