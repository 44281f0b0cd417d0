package cli

import (
	"context"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/roster"
	"agent-team/internal/workflow"
	"agent-team/internal/workflow/pipeline"
	"agent-team/internal/workflow/review"
	"agent-team/internal/workflow/task"
)

// kinds are all the kinds of run.
var kinds = map[string]workflow.Kind{task.Kind.Name: task.Kind, pipeline.Kind.Name: pipeline.Kind, review.Kind.Name: review.Kind}

func kindOf(r *engine.Run) (workflow.Kind, error) {
	k, known := kinds[r.Kind]
	if !known {
		return k, fail.Usage("run %s is a %s, which this version of team cannot drive", r.Run, r.Kind)
	}
	return k, nil
}

// driveByKind takes the run as far as it can go.
func driveByKind(ctx context.Context, p workflow.Parts) error {
	k, err := kindOf(p.Run)
	if err != nil {
		return err
	}
	return k.Drive(ctx, p)
}

// currentRoster is the run's roster as the files are now, for a resume.
func (a *app) currentRoster(ctx context.Context, r *engine.Run) (*roster.Roster, error) {
	if r.Review != nil {
		return a.reviewRoster(ctx, r)
	}
	return a.rosterOf(r.Repo)
}
