// Package protocol takes a task through six steps, one file each: plan, audit,
// execute, verify, rework and integrate.
//
// Models judge; this code decides what may happen next. It runs again from the
// top on every resume, with finished steps answered from the journal.
package protocol

import (
	"cmp"
	"context"
	"sync"

	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/roster"
	"agent-team/internal/run"
	"agent-team/internal/squad"
	"agent-team/internal/stats"
)

// Kind is the kind of run that this package drives.
const Kind = "protocol"

type engine struct {
	*run.Run
	rules roster.Rules
	space *run.Workspace // the run's own: the planner reads it, and results are merged in it
	plan  *plan.Plan     // once adopted

	parallel int
	slots    *slots
	ahead    *run.Ahead

	files      []string      // see baseFiles
	selected   []squad.Squad // from the library
	squads     []squad.Squad // those that the adopted plan uses
	ticketMu   sync.Mutex
	lastTicket int

	redBefore    *journal.Gate // the project's gates that were red before the run
	lateBaseline sync.Mutex    // subtasks take turns in space, to try a scoped gate on the base

	past   *stats.Stats // see pastRuns
	memory string       // empty unless rules.memory is on
}

func newEngine(r *run.Run) *engine {
	rules := r.Roster.Rules
	parallel := cmp.Or(r.Options.Parallel, rules.MaxParallel)
	return &engine{Run: r, rules: rules, space: r.Workspace(journal.Integration), parallel: parallel, slots: newSlots(parallel)}
}

// Drive takes the run as far as it can go, and records how it ended.
func Drive(ctx context.Context, r *run.Run) error {
	return r.Drive(ctx, Steer, func(ctx context.Context) error {
		e := newEngine(r)
		e.ahead = r.WorkAhead(ctx, e.parallel)
		defer e.ahead.Close()
		return e.nameProved(e.runWithMemory(ctx))
	})
}

func (e *engine) run(ctx context.Context) error {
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
