package cli

import (
	"context"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/workflow/task"
)

func tellCommand() command {
	return command{
		name: "tell", args: "RUN [SUBTASK] TEXT", summary: "add a note to every later brief of the executors and verifiers", maxArgs: 3,
		help:  "Put TEXT in quotes. A call that is under way does not get it.",
		setup: onlyJSON((*app).tell),
	}
}

func (a *app) tell(ctx context.Context, args []string, asJSON bool) error {
	if len(args) < 2 || strings.TrimSpace(args[len(args)-1]) == "" {
		return fail.Usage("tell needs a run and a note").Hint(`team tell RUN [SUBTASK] "the note"`)
	}
	m := engine.Message{Kind: task.Tell, Text: args[len(args)-1]}
	if len(args) == 3 {
		m.Subtask = args[1]
	}
	return a.steer(ctx, args[0], m, manner{json: asJSON})
}
