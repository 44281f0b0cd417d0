package roster

import (
	"maps"
	"reflect"

	"agent-team/internal/fail"
)

// AddPipeline writes a pipeline that can run. It overrides one of a lower layer, but never one in this file.
func (d *Draft) AddPipeline(name string, p Pipeline) error {
	if !validName(name) {
		return fail.Usage("%.64q cannot be a pipeline's name: %s", name, nameRule)
	}
	if d.Has("pipelines", name) {
		return fail.Usage("this file has a pipeline %s already", name).
			Hint("edit it there, or first: team pipeline remove %s", name)
	}
	trial := *d.Roster
	trial.Pipelines = maps.Clone(trial.Pipelines)
	trial.Pipelines[name] = p
	if _, err := trial.Chain(name); err != nil {
		return err
	}
	stages := make([]any, len(p.Stages))
	for i, stage := range p.Stages {
		stages[i] = stage
		if reflect.DeepEqual(stage, Stage{Role: stage.Role}) {
			stages[i] = stage.Role
		}
	}
	// Layers merge field by field, so a loop below would otherwise show through.
	var loop any
	if p.Loop != nil || d.below.Pipelines[name].Loop != nil {
		loop = p.Loop
	}
	return d.Set(struct {
		Description string   `json:"description,omitzero"`
		Tags        []string `json:"tags,omitzero"`
		Stages      []any    `json:"stages"`
		Loop        any      `json:"loop,omitempty"`
	}{p.Description, p.Tags, stages, loop}, "pipelines", name)
}

// DropPipeline takes a pipeline out of this file, which leaves that of a lower layer in force.
func (d *Draft) DropPipeline(name string) error {
	if d.Has("pipelines", name) {
		return d.Remove("pipelines", name)
	}
	if _, known := d.Roster.Pipelines[name]; !known {
		return fail.Usage("this file has no pipeline %.64q; %s", name, fail.Choices(name, d.Roster.PipelineNames())).
			Hint("for one of the project's, add --project")
	}
	at := d.origins["pipelines."+name].exported()
	if at.Layer == BundledLayer {
		return fail.Usage("%s is bundled, so it can be overridden but not removed", name).
			Hint("team pipeline new %s ROLE...", name)
	}
	return fail.Usage("%s is not set in this file", name).Hint("take it out of %s", at.File)
}
