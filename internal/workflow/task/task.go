// Package task takes a task through six steps, one file each: plan, audit,
// execute, verify, rework and integrate.
//
// Models judge; this code decides what may happen next. It runs again from the
// top on every resume, with finished steps answered from the journal.
package task

import (
	"cmp"
	"context"
	"sync"

	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/deliver"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/history"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
	"agent-team/internal/squad"
	"agent-team/internal/workflow"
)

// kindName is what journals and JSON call a run of this kind.
const kindName = "protocol"

// Kind is the kind of run that this package drives.
var Kind = workflow.Kind{Name: kindName, Pass: pass, Steer: steer}

type runner struct {
	run      *engine.Run
	calls    *call.Caller
	trees    *workspace.Pool
	delivery *deliver.Deliverer
	rules    roster.Rules
	space    *workspace.Workspace // the run's own: the planner reads it, and results are merged in it
	plan     *plan.Plan           // once adopted

	parallel int
	slots    *slots
	ahead    *workspace.Ahead

	files      []string      // see baseFiles
	selected   []squad.Squad // from the library
	squads     []squad.Squad // those that the adopted plan uses
	ticketMu   sync.Mutex
	lastTicket int

	before       *journal.Gate // the project's gates on the user's files
	lateBaseline sync.Mutex    // subtasks take turns in space, to try a scoped gate on the base

	past   *history.Stats // see pastRuns
	memory string         // empty unless rules.memory is on
}

func newRunner(p workflow.Parts) *runner {
	rules := p.Run.Roster.Rules
	parallel := cmp.Or(p.Run.Options.Parallel, rules.MaxParallel)
	return &runner{
		run: p.Run, calls: p.Calls, trees: p.Trees, delivery: p.Delivery,
		rules: rules, space: p.Trees.Workspace(journal.Integration), parallel: parallel, slots: newSlots(parallel),
	}
}

func pass(ctx context.Context, p workflow.Parts) error {
	e := newRunner(p)
	e.ahead = p.Trees.WorkAhead(ctx, e.parallel)
	defer e.ahead.Close()
	return e.nameProved(e.runWithMemory(ctx))
}

func (e *runner) pass(ctx context.Context) error {
	err := e.baseline(ctx)
	if err != nil {
		return err
	}
	if e.plan, err = e.agree(ctx); err != nil { // the plan and its audit
		return err
	}
	if err := e.execute(ctx); err != nil { // each subtask is verified and reworked as it finishes
		return err
	}
	if onlyQuestions, err := e.conclude(); err != nil || onlyQuestions {
		return err
	}
	if err := e.integrate(ctx); err != nil {
		return err
	}
	return e.delivery.Deliver(ctx, e.space)
}
