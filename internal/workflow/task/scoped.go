package task

import (
	"context"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
)

// scopes are the paths of the project's gates that the baseline leaves out.
func (e *runner) scopes() map[string]roster.Paths {
	gates := e.trees.Project.Commands().Gates
	return roster.Scopes(gates.Subtask, gates.Integration)
}

// unscoped are those of the gates that run whatever the work touches.
func unscoped(gates roster.Gates) []string {
	return engine.Distinct(workspace.Texts(slices.DeleteFunc(slices.Concat(gates.Subtask, gates.Integration), roster.Command.Scoped)))
}

// scopesOf are the paths to which the job's gates are limited. A test that the plan names has none.
func (e *runner) scopesOf(j *job) map[string]roster.Paths {
	scopes := roster.Scopes(e.run.Roster.Project.Gates.Subtask)
	if j.clean || e.quick() {
		scopes = e.scopes()
	}
	if j.clean {
		delete(scopes, strings.TrimSpace(e.plan.IntegrationTest))
	}
	for _, s := range append(slices.Clip(j.parts), j.subtask) {
		delete(scopes, strings.TrimSpace(s.Test))
	}
	return scopes
}

// gatesOf are the job's gates on its head.
func (e *runner) gatesOf(j *job) workspace.Gates {
	return workspace.Gates{
		Commands: j.gates, Tolerated: j.tolerated, Paths: e.scopesOf(j), Space: j.space, Place: j.place(), Clean: j.clean,
		WithFound: !j.isQuestion() && (j.Job == journal.Integration || e.quick()),
		WasRed: func(ctx context.Context, command string, changed []string) (bool, error) {
			if !e.lacksBaseline(command) || command == strings.TrimSpace(j.subtask.Test) {
				return false, nil
			}
			return e.wasRed(ctx, command, changed)
		},
	}
}

// wasRed is the baseline of one gate that lacks it, taken when it is first seen red.
func (e *runner) wasRed(ctx context.Context, command string, changed []string) (bool, error) {
	e.lateBaseline.Lock()
	defer e.lateBaseline.Unlock()
	return e.space.WasRed(ctx, command, changed)
}

// allRed is redCommands with the scoped gates that have turned out red on the base so far.
func (e *runner) allRed() []string {
	red := e.redCommands()
	for command := range e.scopes() {
		if event, ok := e.run.Scope(journal.Baseline).On(command).Finished("gate"); ok && event.Gate.Colour == journal.RedBefore {
			red = append(red, command)
		}
	}
	slices.Sort(red[len(e.redCommands()):])
	return red
}
