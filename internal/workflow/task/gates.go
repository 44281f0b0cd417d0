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

// gatekeeper has a job's head checked, and notes in the job what came of it.
type gatekeeper struct {
	log       *engine.Journal
	start     *journal.Start
	checks    *check.Checker
	inspector inspect.Inspector
	agreed    *agreement

	before *baseline
}

// gateInForce reports whether the merge passes every command that is in force now. Its earlier gates may be of a time
// when the roster or the plan asked for less, since a resume does not gate earlier attempts again.
func (g *gatekeeper) gateInForce(ctx context.Context, j *job, scope engine.Scope) (bool, error) {
	gate, err := g.checks.GateInForce(ctx, scope, j.subject(), j.whileInDoubt(), j.gate)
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

// gate runs the job's gates on its head.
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

// confirm has the last word on work that a judge let through: it reports whether the scope's gate is other than red.
func (g *gatekeeper) confirm(ctx context.Context, j *job, scope engine.Scope) (bool, error) {
	gate, err := g.gate(ctx, j, scope, j.whileInDoubt())
	return err == nil && gate.Colour != journal.Red, err
}

// flagWork finds what the job's work did to its own tests and gates, for its verifier.
func (g *gatekeeper) flagWork(ctx context.Context, j *job, try engine.Scope, gate *journal.Gate) (err error) {
	j.facts, err = g.inspector.Flag(ctx, try, j.change(), gate)
	return err
}
