package cli

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/spf13/pflag"

	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/protocol"
	"agent-team/internal/roster"
	"agent-team/internal/run"
)

// openRun takes the lock of a run that no engine is driving.
func (a *app) openRun(ctx context.Context, id string) (*run.Run, error) {
	if err := a.refuseInsideRun(); err != nil {
		return nil, err
	}
	dir, err := a.runToActOn(ctx, id)
	if err != nil {
		return nil, err
	}
	r, err := run.Open(ctx, a.world(), dir)
	if id = filepath.Base(dir); errors.Is(err, run.ErrLive) {
		return nil, fail.Usage("run %s is still running", id).Hint("see how far it is: team status %s", id).Hint("or stop it: team stop %s", id)
	}
	return r, err
}

// withRun is the action of a command that changes a run which is not running.
func withRun(do func(ctx context.Context, a *app, r *run.Run) error) action {
	return func(ctx context.Context, a *app, args []string) error {
		id, err := a.changingRun(ctx, arg(args, 0))
		if err != nil {
			return err
		}
		r, err := a.openRun(ctx, id)
		if err != nil {
			return err
		}
		defer r.Close()
		return do(ctx, a, r)
	}
}

func resumeCommand() command {
	return command{
		name: "resume", args: "[RUN]", summary: "go on with a stopped or unverified run, repeating no finished call", maxArgs: 1,
		setup: func(flags *pflag.FlagSet) action {
			noSession := flags.Bool("no-session", false, "go on without the host session: every member runs through its CLI")
			how := manner{}
			how.addFlags(flags)
			return func(ctx context.Context, a *app, args []string) error {
				if *noSession && how.session {
					return fail.Usage("--session and --no-session exclude each other")
				}
				if *noSession {
					if err := a.stopIfHosted(ctx, arg(args, 0)); err != nil {
						return err
					}
				}
				r, err := a.openRun(ctx, arg(args, 0))
				if err != nil {
					return err
				}
				if status := stateOf(r).Status; status == journal.Done || status == journal.Failed {
					defer r.Close()
					a.say("run %s has ended (%s), so there is nothing to resume", r.Run, status)
					return a.conclude(r, how.json)
				}
				r.Options.Session = r.Options.Session && !*noSession
				return a.resume(ctx, r, how, func() error { return nil })
			}
		},
	}
}

// resume takes an opened run on from where it stands, unless steer refuses, and closes it.
func (a *app) resume(ctx context.Context, r *run.Run, how manner, steer func() error) error {
	k, err := kindOf(r)
	if err != nil {
		r.Close()
		return err
	}
	current, err := k.roster(a, ctx, r)
	if _, untrusted := errors.AsType[*roster.Untrusted](err); untrusted {
		r.Close()
		return err
	}
	if err != nil {
		a.say("warning: going on with the roster that the run recorded: %v", err)
	}
	options, err := how.amend(r.Options)
	if err == nil {
		r.Options = options
		err = r.Mend(ctx, current)
	}
	if err == nil {
		err = steer()
	}
	if err == nil {
		err = r.Resume(options)
	}
	if err != nil {
		r.Close()
		return err
	}
	return a.launch(ctx, r, how)
}

// stopIfHosted ends an engine that is waiting for a session which will not come back.
func (a *app) stopIfHosted(ctx context.Context, id string) error {
	reader, err := a.readRun(ctx, id)
	if err != nil || !reader.Start.Options.Session || !reader.Status.Live() {
		return err
	}
	return a.stop(ctx, reader.Dir)
}

// stop returns once the run has no engine.
func (a *app) stop(ctx context.Context, dir string) error {
	if err := a.refuseInsideRun(); err != nil {
		return err
	}
	if err := run.Send(ctx, dir, run.Message{Kind: run.Stop}); errors.Is(err, run.ErrNotLive) {
		a.say("run %s is not running", filepath.Base(dir))
	} else if err != nil {
		return err
	}
	for ctx.Err() == nil && run.Live(dir) {
		time.Sleep(10 * time.Millisecond)
	}
	return ctx.Err()
}

func stopCommand() command {
	return command{
		name: "stop", args: "[RUN]", summary: "stop a run and its agents; it can be resumed", maxArgs: 1,
		setup: func(flags *pflag.FlagSet) action {
			asJSON := jsonFlag(flags)
			return func(ctx context.Context, a *app, args []string) error {
				dir, err := a.findRun(ctx, arg(args, 0))
				if err != nil {
					return err
				}
				if err := a.stop(ctx, dir); err != nil {
					return err
				}
				reader, err := run.Read(dir)
				if err != nil {
					return err
				}
				return a.printStatus(reader.State, *asJSON)
			}
		},
	}
}

func applyCommand() command {
	return command{
		name: "apply", args: "[RUN]", summary: "lay a run's result on your files as they are now", maxArgs: 1,
		help: "If your files have changed since the run began, the gates run on the combination first.\nOn a conflict or a red gate nothing is written.",
		setup: func(flags *pflag.FlagSet) action {
			commit := flags.Bool("commit", false, "also commit the run's change alone")
			partial := flags.Bool("partial", false, "of a run with no result, gate and apply the subtasks that passed")
			asJSON := jsonFlag(flags)
			return withRun(func(ctx context.Context, a *app, r *run.Run) error {
				var refusal error
				switch {
				case !*partial || stateOf(r).Result != nil:
					refusal = r.ApplyOnRequest(ctx, *commit)
				case *commit:
					return fail.Usage("--commit needs a whole result, so it cannot go with --partial")
				default:
					refusal = protocol.ApplyPartial(ctx, r)
				}
				if _, halted := errors.AsType[*run.Halt](refusal); refusal != nil && !halted {
					return refusal
				}
				if err := a.printStatus(stateOf(r), *asJSON); err != nil {
					return err
				}
				return needsPerson(refusal)
			})
		},
	}
}

// needsPerson gives a Halt its exit code and hints.
func needsPerson(err error) error {
	if halt, ok := errors.AsType[*run.Halt](err); ok {
		return &fail.Error{Err: halt, Code: fail.NeedsPerson, Hints: halt.Hints}
	}
	return err
}

// stateOf returns the state of a run to which nothing is appending.
func stateOf(r *run.Run) *journal.State {
	return run.Look(r, func(s *journal.State) *journal.State { return s })
}

func undoCommand() command {
	return command{
		name: "undo", args: "[RUN]", summary: "take a run's change back out of your files, and keep later edits", maxArgs: 1,
		setup: func(flags *pflag.FlagSet) action {
			asJSON := jsonFlag(flags)
			return withRun(func(ctx context.Context, a *app, r *run.Run) error {
				if s := stateOf(r); len(s.Applied) == 0 && s.InFlight == nil {
					a.say("run %s is not applied, so there is nothing to undo", r.Run)
				} else if err := r.Undo(ctx); err != nil {
					return needsPerson(err)
				}
				return a.printStatus(stateOf(r), *asJSON)
			})
		},
	}
}
