package cli

import (
	"context"
	"strings"

	"github.com/spf13/pflag"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/workflow/task"
)

func acceptCommand() command {
	return command{
		name: "accept", args: "RUN SUBTASK --reason TEXT", summary: "overrule a subtask's verifier; never a red gate", maxArgs: 2,
		setup: func(flags *pflag.FlagSet) action {
			m := engine.Message{Kind: task.Accept}
			flags.StringVar(&m.Text, "reason", "", "`TEXT` that says why, for the report")
			var how manner
			how.addFlags(flags)
			return func(ctx context.Context, a *app, args []string) error {
				if m.Subtask = arg(args, 1); m.Subtask == "" || strings.TrimSpace(m.Text) == "" {
					return fail.Usage("accept needs a run, a subtask and a reason").Hint(`team accept RUN SUBTASK --reason "why"`)
				}
				return a.steer(ctx, args[0], m, how)
			}
		},
	}
}
