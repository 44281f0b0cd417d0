package cli

import (
	"context"

	"github.com/spf13/pflag"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/workflow/task"
)

func replanCommand() command {
	return command{
		name: "replan", args: "RUN TEXT...", summary: "get a new, audited plan, and keep the subtasks that it leaves alone", maxArgs: anyArgs,
		setup: func(flags *pflag.FlagSet) action {
			file := flags.StringP("file", "f", "", "read what to change from `FILE` (- for stdin)")
			var how manner
			how.addFlags(flags)
			return func(ctx context.Context, a *app, args []string) error {
				text, err := a.textArgument("change", args[min(1, len(args)):], *file, maxTask)
				if err == nil && (text == "" || len(args) == 0) {
					err = fail.Usage("replan needs a run and what to change").Hint(`team replan RUN "what to change"`)
				}
				if err != nil {
					return err
				}
				return a.steer(ctx, args[0], engine.Message{Kind: task.Replan, Text: text}, how)
			}
		},
	}
}
