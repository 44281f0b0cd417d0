package cli

import (
	"context"
	"errors"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/runstate"
	"agent-team/internal/workflow"
	"agent-team/internal/workflow/task"
)

// steer gives the message to the run's engine. Where there is none it records it, and starts one unless it was only a note.
func (a *app) steer(ctx context.Context, id string, m engine.Message, how manner) error {
	if err := a.refuseInsideRun(); err != nil {
		return err
	}
	reader, err := a.readRun(ctx, id)
	if err != nil {
		return err
	}
	kind := kinds[reader.Start.Kind]
	if kind.Steer == nil {
		return fail.Usage("run %s is a %s, which has no plan to steer", id, reader.Start.Kind)
	}
	if err := engine.Send(ctx, reader.Dir, m); !errors.Is(err, engine.ErrNotLive) {
		if err != nil {
			return err
		}
		return a.steered(ctx, reader, m, how)
	}
	r, err := a.openRun(ctx, id)
	if err != nil {
		return err
	}
	if m.Kind != task.Tell {
		return a.resume(ctx, r, how, func(p workflow.Parts) error {
			_, err := kind.Steer(ctx, p, m)
			return err
		})
	}
	_, err = kind.Steer(ctx, workflow.Parts{Run: r}, m)
	if r.Close(); err != nil {
		return err
	}
	return a.steered(ctx, reader, m, how)
}

// steered shows how a run stands that has taken a message, and that this command does not drive.
func (a *app) steered(ctx context.Context, reader *runstate.Reader, m engine.Message, how manner) error {
	if reader.Start.Options.Session && m.Kind != task.Tell && !how.detach {
		return a.next(ctx, reader.Dir, nextFlags{wait: how.wait, since: -1, json: how.json})
	}
	if err := engine.Refresh(reader); err != nil {
		return err
	}
	if how.json {
		return a.printStatus(reader.State, true)
	}
	a.print("run %s has taken it, and is %s\n", reader.Start.Run, reader.Status)
	return nil
}
