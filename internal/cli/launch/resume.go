package launch

import (
	"context"
	"errors"

	"agent-team/internal/cli/lookup"
	"agent-team/internal/engine"
	"agent-team/internal/roster"
	"agent-team/internal/workflow"
	"agent-team/internal/workflow/review"
)

// Resume takes an opened run on from where it stands, unless steer refuses, and closes it.
func (l Launcher) Resume(ctx context.Context, r *engine.Run, opts Options, steer func(workflow.Parts) error) error {
	parts, err := l.recordResume(ctx, r, opts, steer)
	if err != nil {
		r.Close()
		return err
	}
	return l.launch(ctx, parts, opts)
}

func (l Launcher) recordResume(
	ctx context.Context, r *engine.Run, opts Options, steer func(workflow.Parts) error,
) (none workflow.Parts, _ error) {
	if _, err := lookup.KindOf(r); err != nil {
		return none, err
	}
	current, err := l.currentRoster(ctx, r)
	if _, untrusted := errors.AsType[*roster.Untrusted](err); untrusted {
		return none, err
	}
	if err != nil {
		l.io.Say("warning: going on with the roster that the run recorded: %v", err)
	}
	r.Options = opts.amend(r.Options)
	if err := r.Reload(current); err != nil {
		return none, err
	}
	parts := workflow.PartsOf(ctx, r)
	if err := steer(parts); err != nil {
		return none, err
	}
	return parts, r.Resume(r.Options)
}

// currentRoster is the run's roster as the files are now.
func (l Launcher) currentRoster(ctx context.Context, r *engine.Run) (*roster.Roster, error) {
	if r.Review == nil {
		return l.rosters.LoadFor(r.Repo)
	}
	current, warning, err := review.Roster(ctx, r.Repo, l.rosters.Sources(r.Repo), *r.Review)
	if warning != "" {
		l.io.Say("warning: %s", warning)
	}
	return current, err
}
