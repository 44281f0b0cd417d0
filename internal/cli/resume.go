package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/workflow"
)

func (a *app) resumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume [RUN]",
		Short: "go on with a stopped or unverified run, repeating no finished call",
		Example: `team resume --budget 10
team resume RUN --wait-for-reset --detach`,
	}
	flags := cmd.Flags()
	noSession := flags.Bool("no-session", false, "go on without the host session: every member runs through its CLI")
	how := manner{}
	how.addFlags(flags)
	cmd.RunE = withContext(func(ctx context.Context, args []string) error {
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
			return a.conclude(stateOf(r), how.json)
		}
		r.Options.Session = r.Options.Session && !*noSession
		return a.resume(ctx, r, how, func(workflow.Parts) error { return nil })
	})
	return cmd
}

// resume takes an opened run on from where it stands, unless steer refuses, and closes it.
func (a *app) resume(ctx context.Context, r *engine.Run, how manner, steer func(workflow.Parts) error) error {
	if _, err := kindOf(r); err != nil {
		r.Close()
		return err
	}
	current, err := a.currentRoster(ctx, r)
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
		err = r.Mend(current)
	}
	var parts workflow.Parts
	if err == nil {
		parts = workflow.PartsOf(ctx, r)
		err = steer(parts)
	}
	if err == nil {
		err = r.Resume(options)
	}
	if err != nil {
		r.Close()
		return err
	}
	return a.launch(ctx, parts, how)
}

// stopIfHosted ends an engine that is waiting for a session which will not come back.
func (a *app) stopIfHosted(ctx context.Context, id string) error {
	reader, err := a.readRun(ctx, id)
	if err != nil || !reader.Start.Options.Session || !reader.Status.Live() {
		return err
	}
	return a.stopEngine(ctx, reader.Dir)
}
