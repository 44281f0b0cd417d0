package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"agent-team/internal/confine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/fail"
	"agent-team/internal/proc"
)

func execCommand() command {
	return command{
		name: "exec", args: "RUN SUBTASK -- COMMAND...", summary: "run a command in a subtask's worktree", maxArgs: anyArgs,
		help: "A COMMAND of one word with spaces in it goes to sh. The exit code is the command's.\nThe SUBTASK _run is the worktree in which results are merged.",
		setup: func(flags *pflag.FlagSet) action {
			flags.SetInterspersed(false)
			return func(ctx context.Context, a *app, args []string) error {
				argv := args[min(2, len(args)):]
				if arg(argv, 0) == "--" {
					argv = argv[1:]
				}
				if len(argv) == 0 {
					return fail.Usage("exec needs a run, a subtask and a command").Hint("team exec RUN SUBTASK -- go test ./...")
				}
				if len(argv) == 1 && strings.ContainsAny(argv[0], " \t\n") {
					argv = []string{"/bin/sh", "-c", "--", argv[0]}
				}
				state, job, err := a.worktreeOf(ctx, args[0], args[1])
				if err != nil {
					return err
				}
				command := proc.Command{Argv: argv, Stdin: a.stdin, Stdout: a.stdout, Stderr: a.stderr}
				exit, denied, err := workspace.Exec(ctx, a.world(), state, job, command)
				if errors.Is(err, proc.ErrNotFound) {
					return fail.New(127, "%w", err)
				} else if err != nil {
					return err
				}
				if denied {
					fmt.Fprintln(a.stderr, "team: hint:", confine.Hint)
				}
				return fail.Exit(exit.Code)
			}
		},
	}
}
