package cli

import (
	"context"
	"strings"

	"github.com/spf13/pflag"

	"agent-team/internal/fail"
	"agent-team/internal/protocol"
	"agent-team/internal/run"
)

func tellCommand() command {
	return command{
		name: "tell", args: "RUN [SUBTASK] TEXT", summary: "add a note to every later brief of the executors and verifiers", maxArgs: 3,
		help: "Put TEXT in quotes. A call that is under way does not get it.",
		setup: func(flags *pflag.FlagSet) action {
			asJSON := jsonFlag(flags)
			return func(ctx context.Context, a *app, args []string) error {
				if len(args) < 2 || strings.TrimSpace(args[len(args)-1]) == "" {
					return fail.Usage("tell needs a run and a note").Hint(`team tell RUN [SUBTASK] "the note"`)
				}
				m := run.Message{Kind: protocol.Tell, Text: args[len(args)-1]}
				if len(args) == 3 {
					m.Subtask = args[1]
				}
				return a.steer(ctx, args[0], m, manner{json: *asJSON})
			}
		},
	}
}
