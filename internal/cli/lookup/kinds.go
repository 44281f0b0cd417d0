package lookup

import (
	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/workflow"
	"agent-team/internal/workflow/pipeline"
	"agent-team/internal/workflow/review"
	"agent-team/internal/workflow/task"
)

// Kinds are all the kinds of run.
var Kinds = map[string]workflow.Kind{
	task.Kind.Name:     task.Kind,
	pipeline.Kind.Name: pipeline.Kind,
	review.Kind.Name:   review.Kind,
}

// KindOf refuses a kind that only a later release knows.
func KindOf(r *engine.Run) (workflow.Kind, error) {
	k, known := Kinds[r.Kind]
	if !known {
		return k, fail.Usage("run %s is a %s, which this version of team cannot drive", r.Run, r.Kind)
	}
	return k, nil
}
