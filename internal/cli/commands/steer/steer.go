// Package steer has the commands that change a run's course.
package steer

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"agent-team/internal/cli/console"
	"agent-team/internal/cli/launch"
	"agent-team/internal/cli/lookup"
	"agent-team/internal/cli/show"
	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/runstate"
	"agent-team/internal/workflow"
	"agent-team/internal/workflow/task"
)

// Group is what these commands use.
type Group struct {
	IO       console.Console
	Place    lookup.Place
	Runs     lookup.Finder
	Launcher launch.Launcher
}

// Commands returns them in the order of the help.
func (g Group) Commands() []*cobra.Command {
	return []*cobra.Command{
		g.tellCommand(), g.retryCommand(), g.acceptCommand(), g.replanCommand(), g.pathCommand(),
	}
}

// steer gives the message to the run's engine.
// Where there is none it records it, and starts one unless it was only a note.
func (g Group) steer(ctx context.Context, id string, m engine.Message, opts launch.Options) error {
	if err := g.Place.RefuseInsideRun(); err != nil {
		return err
	}
	reader, err := g.Runs.Read(ctx, id)
	if err != nil {
		return err
	}
	id = reader.Start.Run
	kind := lookup.Kinds[reader.Start.Kind]
	if kind.Steer == nil {
		return fail.Usage("run %s is a %s, which has no plan to steer", id, reader.Start.Kind)
	}
	m.Limits = opts.Limits
	if err := engine.Send(ctx, reader.Dir, m); !errors.Is(err, engine.ErrNotLive) {
		if err != nil {
			return err
		}
		return g.steered(ctx, reader, m, opts)
	}
	r, err := g.Runs.Open(ctx, id)
	if err != nil {
		return err
	}
	if m.Kind != task.Tell {
		return g.Launcher.Resume(ctx, r, opts, func(p workflow.Parts) error {
			_, err := kind.Steer(ctx, p, m)
			return err
		})
	}
	_, err = kind.Steer(ctx, workflow.Parts{Run: r}, m)
	r.Close()
	if err != nil {
		return err
	}
	return g.steered(ctx, reader, m, opts)
}

// steered shows how a run stands that has taken a message, and that this command does not drive.
func (g Group) steered(ctx context.Context, reader *runstate.Reader, m engine.Message, opts launch.Options) error {
	if reader.Start.Options.Session && m.Kind != task.Tell && !opts.Detach {
		return show.Next(ctx, g.IO, reader.Dir, show.NextOptions{Wait: opts.Wait, Since: show.Unshown, JSON: opts.JSON})
	}
	if err := engine.Refresh(reader); err != nil {
		return err
	}
	if opts.JSON {
		return show.Status(g.IO, reader.State, true)
	}
	g.IO.Print("run %s has taken it, and is %s\n", reader.Start.Run, reader.Status)
	return nil
}
