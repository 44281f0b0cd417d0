package cli

import (
	"context"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/roster"
	"agent-team/internal/workflow/pipeline"
	"agent-team/internal/workflow/review"
	"agent-team/internal/workflow/task"
)

// kind is all that the commands need to know of one kind of run.
type kind struct {
	drive    func(context.Context, *engine.Run) error
	roster   func(*app, context.Context, *engine.Run) (*roster.Roster, error) // as it is now, for a resume
	readOnly bool                                                             // it makes no change to show, apply or undo
}

var kinds = map[string]kind{
	task.Kind:     {drive: task.Drive, roster: (*app).projectRoster},
	pipeline.Kind: {drive: pipeline.Drive, roster: (*app).projectRoster},
	review.Kind:   {drive: review.Drive, roster: (*app).reviewRoster, readOnly: true},
}

func kindOf(r *engine.Run) (kind, error) {
	k, known := kinds[r.Kind]
	if !known {
		return k, fail.Usage("run %s is a %s, which this version of team cannot drive", r.Run, r.Kind)
	}
	return k, nil
}

// driveByKind takes the run as far as it can go.
func driveByKind(ctx context.Context, r *engine.Run) error {
	k, err := kindOf(r)
	if err != nil {
		return err
	}
	return k.drive(ctx, r)
}

func (a *app) projectRoster(_ context.Context, r *engine.Run) (*roster.Roster, error) {
	return a.rosterOf(r.Repo)
}
