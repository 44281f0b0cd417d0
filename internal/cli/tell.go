package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/workflow/task"
)

func (a *app) tellCommand() *cobra.Command {
	return withJSON(a.tell, &cobra.Command{
		Use:   "tell RUN [SUBTASK] TEXT",
		Short: "add a note to every later brief of the executors and verifiers",
		Long:  "Put TEXT in quotes. A call that is under way does not get it.",
		Example: `team tell RUN "add no dependency"
team tell RUN api "keep the old route working"`,
	})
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
