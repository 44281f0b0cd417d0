package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/protocol"
	"agent-team/internal/run"
)

func retryCommand() command {
	return command{
		name: "retry", args: "RUN SUBTASK", summary: "reopen a subtask and its dependents, and take the run to its end", maxArgs: 2,
		help: `All other verified work is kept. The SUBTASK "integration" is the merge of them all.

  team retry RUN api --member opus --note "use the existing cache"
  cd "$(team path RUN api)" && $EDITOR api.go && team retry RUN api --mine`,
		setup: func(flags *pflag.FlagSet) action {
			m := run.Message{Kind: protocol.Retry}
			flags.StringVar(&m.Member, "member", "", "give it to the member `NAME`")
			flags.StringVar(&m.Text, "note", "", "`TEXT` for its executor and verifier")
			flags.BoolVar(&m.Mine, "mine", false, "gate and verify the fix that you made in its worktree; no executor is called")
			var how manner
			how.addFlags(flags)
			return func(ctx context.Context, a *app, args []string) error {
				if m.Subtask = arg(args, 1); m.Subtask == "" {
					return fail.Usage("retry needs a run and a subtask").Hint("see them: team status")
				}
				if m.Mine && m.Member != "" {
					return fail.Usage("--mine calls no executor, so it cannot go with --member")
				}
				return a.steer(ctx, args[0], m, how)
			}
		},
	}
}

func acceptCommand() command {
	return command{
		name: "accept", args: "RUN SUBTASK --reason TEXT", summary: "overrule a subtask's verifier; never a red gate", maxArgs: 2,
		setup: func(flags *pflag.FlagSet) action {
			m := run.Message{Kind: protocol.Accept}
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
				return a.steer(ctx, args[0], run.Message{Kind: protocol.Replan, Text: text}, how)
			}
		},
	}
}

// steer gives the message to the run's engine. Where there is none it records it, and starts one unless it was only a note.
func (a *app) steer(ctx context.Context, id string, m run.Message, how manner) error {
	if err := a.refuseInsideRun(); err != nil {
		return err
	}
	reader, err := a.readRun(ctx, id)
	if err != nil {
		return err
	}
	if reader.Start.Kind != protocol.Kind {
		return fail.Usage("run %s is a %s, which has no plan to steer", id, reader.Start.Kind)
	}
	if err := run.Send(ctx, reader.Dir, m); !errors.Is(err, run.ErrNotLive) {
		if err != nil {
			return err
		}
		return a.steered(ctx, reader, m, how)
	}
	r, err := a.openRun(ctx, id)
	if err != nil {
		return err
	}
	if m.Kind != protocol.Tell {
		return a.resume(ctx, r, how, func() error {
			_, err := protocol.Steer(ctx, r, m)
			return err
		})
	}
	_, err = protocol.Steer(ctx, r, m)
	if r.Close(); err != nil {
		return err
	}
	return a.steered(ctx, reader, m, how)
}

// steered shows how a run stands that has taken a message, and that this command does not drive.
func (a *app) steered(ctx context.Context, reader *journal.Reader, m run.Message, how manner) error {
	if reader.Start.Options.Session && m.Kind != protocol.Tell && !how.detach {
		return a.next(ctx, reader.Dir, nextFlags{wait: how.wait, since: -1, json: how.json})
	}
	if err := run.Refresh(reader); err != nil {
		return err
	}
	if how.json {
		return a.printStatus(reader.State, true)
	}
	a.print("run %s has taken it, and is %s\n", reader.Start.Run, reader.Status)
	return nil
}

func pathCommand() command {
	return command{
		name: "path", args: "RUN SUBTASK", summary: "print a subtask's worktree", maxArgs: 2,
		help: "A worktree that team clean removed is made again.",
		setup: func(flags *pflag.FlagSet) action {
			asJSON := jsonFlag(flags)
			return func(ctx context.Context, a *app, args []string) error {
				if len(args) < 2 {
					return fail.Usage("path needs a run and a subtask").Hint("see them: team status")
				}
				state, job, err := a.worktreeOf(ctx, args[0], args[1])
				if err != nil {
					return err
				}
				if *asJSON {
					return a.printJSON(struct {
						Run     string `json:"run"`
						Subtask string `json:"subtask"`
						Dir     string `json:"dir"`
					}{args[0], args[1], state.Start.Worktree(job)})
				}
				a.print("%s\n", state.Start.Worktree(job))
				return nil
			}
		},
	}
}
