package task

import (
	"context"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/workflow/inspect"
)

// gatekeeper runs the gates on a job's current work, and notes the outcome in the job.
type gatekeeper struct {
	log       *engine.Journal
	start     *journal.Start
	checks    *check.Checker
	inspector inspect.Inspector
	agreed    *agreement

	before *baseline
}

// gateInForce reports whether the merge's gate is other than red, with the commands that the roster and the plan
// ask for now. A resume replays recorded gates without running them, and those may have had fewer commands.
func (g *gatekeeper) gateInForce(ctx context.Context, j *job, scope engine.Scope) (bool, error) {
	gate, err := g.checks.GateInForce(ctx, scope, j.subject(), j.whileInDoubt(), j.gate)
	if err != nil {
		return false, err
	}
	j.gated(gate)
	return gate.Colour != journal.Red, nil
}

// gateMerge runs the gate on a merge that has just been made, and reports whether it can go on without the
// reconciler.
func (g *gatekeeper) gateMerge(ctx context.Context, j *job) (bool, error) {
	if j.needsReconciler() {
		return false, nil
	}
	again := j.whileInDoubt()
	if _, ticketed := j.Finished("ticket"); g.agreed.fenced() || g.agreed.loneAcceptance() != "" {
		// A resume also runs a red gate again if no ticket came of it. The run stopped for the user then, who may
		// since have fixed a cause outside the files.
		again.Tries, again.If = "left", func(event journal.Event) bool {
			return j.provesNothing(event.Gate) || event.Gate.Colour == journal.Red && !ticketed
		}
	}
	gate, err := g.gate(ctx, j, j.Scope, again)
	if err != nil {
		return false, err
	}
	ungated := slices.ContainsFunc(j.parts, func(s plan.Subtask) bool {
		return changesFiles(s) && len(g.log.Job(journal.JobID(s.ID)).LastGate().Checks) == 0
	})
	all := inspect.Work{Subject: j.subject(), From: g.start.Base}
	err = g.inspector.FlagMerge(ctx, j.Scope, all, gate, ungated)
	return err == nil && gate.Colour != journal.Red, err
}

// gate runs the gates on the job's current work, once the baseline is known.
func (g *gatekeeper) gate(ctx context.Context, j *job, scope engine.Scope, again engine.Again) (*journal.Gate, error) {
	if err := g.awaitBaseline(ctx); err != nil {
		return nil, err
	}
	gate, err := g.checks.Gate(ctx, scope, j.subject(), again)
	if err == nil {
		j.gated(gate)
	}
	return gate, err
}

// confirm reports whether the gate of work that a judge has passed is other than red. It takes the recorded gate,
// but after a resume it runs again one that could not verify the work.
func (g *gatekeeper) confirm(ctx context.Context, j *job, scope engine.Scope) (bool, error) {
	gate, err := g.gate(ctx, j, scope, j.whileInDoubt())
	return err == nil && gate.Colour != journal.Red, err
}

// flagWork looks for signs that the job's work has weakened its own tests or gates, and keeps them for its
// verifier.
func (g *gatekeeper) flagWork(ctx context.Context, j *job, try engine.Scope, gate *journal.Gate) (err error) {
	j.facts, err = g.inspector.Flag(ctx, try, j.change(), gate)
	return err
}
