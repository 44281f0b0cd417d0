package cli

import (
	"context"

	"github.com/spf13/cobra"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/workflow/task"
)

func (a *app) retryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "retry RUN SUBTASK",
		Short: "reopen a subtask and its dependents, and take the run to its end",
		Long: `All other verified work is kept. The SUBTASK "integration" is the merge of them all.

  team retry RUN api --member opus --note "use the existing cache"
  cd "$(team path RUN api)" && $EDITOR api.go && team retry RUN api --mine`,
	}
	flags := cmd.Flags()
	m := engine.Message{Kind: task.Retry}
	flags.StringVar(&m.Member, "member", "", "give it to `MEMBER`")
	flags.StringVar(&m.Text, "note", "", "`TEXT` for its executor and verifier")
	flags.BoolVar(&m.Mine, "mine", false, "gate and verify the fix that you made in its worktree; no executor is called")
	var how manner
	how.addFlags(flags)
	cmd.RunE = withContext(func(ctx context.Context, args []string) error {
		if m.Subtask = arg(args, 1); m.Subtask == "" {
			return fail.Usage("retry needs a run and a subtask").Hint("see them: team status")
		}
		if m.Mine && m.Member != "" {
			return fail.Usage("--mine calls no executor, so it cannot go with --member")
		}
		return a.steer(ctx, args[0], m, how)
	})
	return cmd
}
