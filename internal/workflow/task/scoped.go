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
func (g *gatekeeper) scopes() map[string]roster.Paths {
	gates := g.trees.Project.Commands().Gates
	return roster.Scopes(gates.Subtask, gates.Integration)
}

// unscoped are those of the gates that run whatever the work touches.
func unscoped(gates roster.Gates) []string {
	return engine.Distinct(workspace.Texts(slices.DeleteFunc(slices.Concat(gates.Subtask, gates.Integration), roster.Command.Scoped)))
}

// scopesOf are the paths to which the job's gates are limited. A test that the plan names has none.
func (g *gatekeeper) scopesOf(j *job) map[string]roster.Paths {
	scopes := roster.Scopes(g.run.Roster.Project.Gates.Subtask)
	if j.clean || g.shape.gatesAtOnce {
		scopes = g.scopes()
	}
	if j.clean {
		delete(scopes, strings.TrimSpace(g.agreed.plan.IntegrationTest))
	}
	for _, s := range append(slices.Clip(j.parts), j.subtask) {
		delete(scopes, strings.TrimSpace(s.Test))
	}
	return scopes
}

// gatesOf are the job's gates on its head.
func (g *gatekeeper) gatesOf(j *job) workspace.Gates {
	var guess string
	if command := g.agreed.loneAcceptance(); command != "" && roster.IsBundledAcceptance(command) {
		guess = command
	}
	return workspace.Gates{
		Guess:    guess,
		Commands: j.gates, Tolerated: g.toleratedFor(j), Paths: g.scopesOf(j), Space: j.space, Place: j.place(), Clean: j.clean,
		WithFound: j.craft().inFiles && (j.Job == journal.Integration || g.shape.gatesAtOnce),
		WasRed: func(ctx context.Context, command string, changed []string) (bool, error) {
			if !g.lacksBaseline(command) && command != guess || command == strings.TrimSpace(j.subtask.Test) {
				return false, nil
			}
			return g.wasRed(ctx, command, changed)
		},
	}
}

// wasRed is the baseline of one gate that lacks it, taken when it is first seen red.
func (g *gatekeeper) wasRed(ctx context.Context, command string, changed []string) (bool, error) {
	g.lateBaseline.Lock()
	defer g.lateBaseline.Unlock()
	return g.space.WasRed(ctx, command, changed)
}

// allRed is redCommands with the scoped gates that have turned out red on the base so far.
func (g *gatekeeper) allRed() []string {
	red := g.redCommands()
	for command := range g.scopes() {
		if event, ok := g.run.Scope(journal.Baseline).On(command).Finished("gate"); ok && event.Gate.Colour == journal.RedBefore {
			red = append(red, command)
		}
	}
	slices.Sort(red[len(g.redCommands()):])
	return red
}
