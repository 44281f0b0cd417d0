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
	"agent-team/internal/history"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
	"agent-team/internal/squad"
)

// Kind is the kind of run that this package drives.
const Kind = "protocol"

type runner struct {
	*engine.Run
	rules roster.Rules
	space *engine.Workspace // the run's own: the planner reads it, and results are merged in it
	plan  *plan.Plan        // once adopted

	parallel int
	slots    *slots
	ahead    *engine.Ahead

	files      []string      // see baseFiles
	selected   []squad.Squad // from the library
	squads     []squad.Squad // those that the adopted plan uses
	ticketMu   sync.Mutex
	lastTicket int

	redBefore    *journal.Gate // the project's gates that were red before the run
	lateBaseline sync.Mutex    // subtasks take turns in space, to try a scoped gate on the base

	past   *history.Stats // see pastRuns
	memory string         // empty unless rules.memory is on
}

func newRunner(r *engine.Run) *runner {
	rules := r.Roster.Rules
	parallel := cmp.Or(r.Options.Parallel, rules.MaxParallel)
	return &runner{Run: r, rules: rules, space: r.Workspace(journal.Integration), parallel: parallel, slots: newSlots(parallel)}
}

// Drive takes the run as far as it can go, and records how it ended.
func Drive(ctx context.Context, r *engine.Run) error {
	return r.Drive(ctx, Steer, func(ctx context.Context) error {
		e := newRunner(r)
		e.ahead = r.WorkAhead(ctx, e.parallel)
		defer e.ahead.Close()
		return e.nameProved(e.runWithMemory(ctx))
	})
}

func (e *runner) run(ctx context.Context) error {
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
	return e.Deliver(ctx, e.space)
}
