package steer

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/launch"
	"agent-team/internal/cli/usage"
	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/workflow/task"
)

func (g Group) tellCommand() *cobra.Command {
	return usage.WithJSON(g.tell, &cobra.Command{
		Use:   "tell RUN [SUBTASK] TEXT",
		Short: "send a note to the models that write and check the work",
		Long:  "Put TEXT in quotes. A call that is under way does not get it.",
		Example: `team tell RUN "add no dependency"
team tell RUN api "keep the old route working"`,
	})
}

func (g Group) tell(ctx context.Context, args []string, asJSON bool) error {
	if len(args) < 2 || strings.TrimSpace(args[len(args)-1]) == "" {
		return fail.Usage("tell needs a run and a note").Hint(`team tell RUN [SUBTASK] "the note"`)
	}
	m := engine.Message{Kind: task.Tell, Text: args[len(args)-1]}
	if len(args) == 3 {
		m.Subtask = args[1]
	}
	return g.steer(ctx, args[0], m, launch.Options{JSON: asJSON})
}

func (g Group) retryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "retry RUN SUBTASK",
		Short: "do a subtask again, and then all that depends on it",
		Long: `All other verified work is kept. The SUBTASK "integration" is the merge of them all.
After a pipeline's red gate, SUBTASK is the stage that goes on from the work.

  team retry RUN api --member opus --note "use the existing cache"
  cd "$(team path RUN api)" && $EDITOR api.go && team retry RUN api --mine`,
	}
	flags := cmd.Flags()
	m := engine.Message{Kind: task.Retry}
	flags.StringVar(&m.Member, "member", "", "give it to `MEMBER`")
	flags.StringVar(&m.Text, "note", "", "`TEXT` for its executor and verifier")
	flags.BoolVar(&m.Mine, "mine", false,
		"test and verify the fix that you made in its worktree")
	var opts launch.Options
	opts.AddFlags(cmd)
	cmd.RunE = usage.WithContext(func(ctx context.Context, args []string) error {
		m.Subtask = usage.Arg(args, 1)
		if m.Subtask == "" {
			return fail.Usage("retry needs a run and a subtask").Hint("see them: team status")
		}
		if m.Mine && m.Member != "" {
			return fail.Usage("--mine calls no executor, so it cannot go with --member")
		}
		return g.steer(ctx, args[0], m, opts)
	})
	return cmd
}

func (g Group) acceptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "accept RUN SUBTASK --reason TEXT",
		Short:   "take a subtask that its verifier refused; never one whose tests fail",
		Example: `team accept RUN api --reason "the finding is about code that we will delete"`,
	}
	flags := cmd.Flags()
	m := engine.Message{Kind: task.Accept}
	flags.StringVar(&m.Text, "reason", "", "`TEXT` that says why, for the report")
	var opts launch.Options
	opts.AddFlags(cmd)
	cmd.RunE = usage.WithContext(func(ctx context.Context, args []string) error {
		m.Subtask = usage.Arg(args, 1)
		if m.Subtask == "" || strings.TrimSpace(m.Text) == "" {
			return fail.Usage("accept needs a run, a subtask and a reason").
				Hint(`team accept RUN SUBTASK --reason "why"`)
		}
		return g.steer(ctx, args[0], m, opts)
	})
	return cmd
}

func (g Group) replanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "replan RUN TEXT...",
		Short:   "change the plan, and keep the work that still fits",
		Example: `team replan RUN "leave the database schema alone"`,
	}
	flags := cmd.Flags()
	files := flags.StringArrayP("file", "f", nil, "read what to change from `FILE` (- for stdin)")
	var opts launch.Options
	opts.AddFlags(cmd)
	cmd.RunE = usage.WithContext(func(ctx context.Context, args []string) error {
		text, err := g.IO.TextArgument("change", args[min(1, len(args)):], *files, launch.MaxTask)
		if err == nil && (text == "" || len(args) == 0) {
			err = fail.Usage("replan needs a run and what to change").Hint(`team replan RUN "what to change"`)
		}
		if err != nil {
			return err
		}
		return g.steer(ctx, args[0], engine.Message{Kind: task.Replan, Text: text}, opts)
	})
	return cmd
}
