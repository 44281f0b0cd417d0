package session

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/usage"
	"agent-team/internal/confine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/fail"
	"agent-team/internal/proc"
)

func (g Group) execCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "exec RUN SUBTASK -- COMMAND...",
		Short: "run a command in a subtask's worktree",
		Long: `A COMMAND of one word with spaces in it goes to sh. The exit code is the command's.
The SUBTASK _run is the worktree in which results are merged.`,
		Example: `team exec RUN api -- go test ./api/...`,
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	cmd.RunE = usage.WithContext(func(ctx context.Context, args []string) error {
		argv := args[min(2, len(args)):]
		if usage.Arg(argv, 0) == "--" {
			argv = argv[1:]
		}
		if len(argv) == 0 {
			return fail.Usage("exec needs a run, a subtask and a command").
				Hint("team exec RUN SUBTASK -- go test ./...")
		}
		if len(argv) == 1 && strings.ContainsAny(argv[0], " \t\n") {
			argv = []string{"/bin/sh", "-c", "--", argv[0]}
		}
		state, job, err := g.Runs.WorktreeOf(ctx, args[0], args[1])
		if err != nil {
			return err
		}
		command := proc.Command{Argv: argv, Stdin: g.IO.Stdin, Stdout: g.IO.Stdout, Stderr: g.IO.Stderr}
		exit, denial, err := workspace.Exec(ctx, g.Place.World(g.IO.PrintEvent), state, job, command)
		if errors.Is(err, proc.ErrNotFound) {
			return fail.New(127, "%w", err)
		} else if err != nil {
			return err
		}
		if denial != "" {
			fmt.Fprintln(g.IO.Stderr, "team: hint:", confine.HintFor(denial))
		}
		return fail.Exit(exit.Code)
	})
	return cmd
}
