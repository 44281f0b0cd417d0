package task

import (
	"context"
	"sync"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
)

// gatekeeper knows which gates are in force for a job, runs them, and finds out what they prove.
type gatekeeper struct {
	run    *engine.Run
	trees  *workspace.Pool
	shape  shape
	space  *workspace.Workspace
	agreed *agreement

	before       *baseline
	lateBaseline sync.Mutex // subtasks take turns in space, to try a gate on the base
}

// lastCheck reports whether the merge may be delivered as far as gates can tell. Nothing is delivered without it.
func (g *gatekeeper) lastCheck(ctx context.Context, j *job, scope engine.Scope) (bool, error) {
	gates := g.gatesOf(j)
	gates.Again = j.whileInDoubt()
	gate, err := workspace.LastCheck(ctx, scope, gates, j.gate)
	if err != nil {
		return false, err
	}
	j.gated(gate)
	return gate.Colour != journal.Red, nil
}

// gateMerge reports whether the merge needs no reconciler.
func (g *gatekeeper) gateMerge(ctx context.Context, j *job) (bool, error) {
	if j.needsReconciler() {
		return false, nil
	}
	again := j.whileInDoubt()
	if _, ticketed := j.Finished("ticket"); g.agreed.fenced() || g.agreed.loneAcceptance() != "" {
		// A red one that was left to a person is run again too, since they may have mended what is around it.
		again.Tries, again.If = "left", func(event journal.Event) bool {
			return j.provesNothing(event.Gate) || event.Gate.Colour == journal.Red && !ticketed
		}
	}
	gate, err := g.gate(ctx, j, j.Scope, again)
	if err == nil {
		err = g.flagMerge(ctx, j, gate)
	}
	return err == nil && gate.Colour != journal.Red, err
}

func (g *gatekeeper) subtaskGates(subtasks ...plan.Subtask) []string {
	var tests []string
	for _, s := range subtasks {
		if changesFiles(s) {
			tests = append(tests, s.Test)
		}
	}
	gates := g.trees.Project.Commands().Gates
	if g.shape.gatesAtOnce {
		tests = append(tests, workspace.Texts(gates.Integration)...)
	}
	return engine.Distinct(tests, workspace.Texts(gates.Subtask))
}

// gate runs the job's gates on its head.
func (g *gatekeeper) gate(ctx context.Context, j *job, scope engine.Scope, again engine.Again) (*journal.Gate, error) {
	if err := g.awaitBaseline(ctx); err != nil {
		return nil, err
	}
	gates := g.gatesOf(j)
	gates.Again = again
	gate, err := workspace.Gate(ctx, scope, gates)
	if err == nil {
		j.gated(gate)
	}
	return gate, err
}

// confirm has the last word on work that a judge let through: it reports whether the scope's gate is other than red.
func (g *gatekeeper) confirm(ctx context.Context, j *job, scope engine.Scope) (bool, error) {
	gate, err := g.gate(ctx, j, scope, j.whileInDoubt())
	return err == nil && gate.Colour != journal.Red, err
}
