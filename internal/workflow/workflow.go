// Package workflow says what a kind of run is, and gives one the parts that it works with.
package workflow

import (
	"context"
	"errors"

	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/check"
	"agent-team/internal/engine/deliver"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
)

// Kind is one way of taking a run from its start to its end.
type Kind struct {
	Name string
	// Pass goes through the run from the top, with finished steps answered from the journal. It returns nil for done.
	Pass func(context.Context, Parts) error
	// Steer records a person's message, as engine.Steerer describes. It is nil for a kind that has no plan to steer.
	Steer func(context.Context, Parts, engine.Message) ([]journal.JobID, error)
	// ReadOnly says that it makes no change to show, apply or undo.
	ReadOnly bool
}

// Parts is a run whose lock this process holds, with what acts on it.
type Parts struct {
	Run      *engine.Run
	Calls    *call.Caller
	Trees    *workspace.Pool
	Checks   *check.Checker
	Delivery *deliver.Deliverer
}

// PartsOf is for a run whose roster is settled.
func PartsOf(ctx context.Context, r *engine.Run) Parts {
	return partsWith(r, call.NewBench(ctx, r.Roster, r.World.Env, r.Project))
}

func partsWith(r *engine.Run, bench *call.Bench) Parts {
	trees := workspace.NewPool(r)
	checks := check.New(r, trees)
	return Parts{
		Run: r, Calls: call.New(r, trees, bench), Trees: trees, Checks: checks, Delivery: deliver.New(r, trees, checks),
	}
}

// Create records a new run, unless admit refuses the members who can be called. admit may be nil.
func Create(ctx context.Context, world engine.World, order engine.Order, admit func(roster.Staff) error) (Parts, error) {
	order.Options.FromOutsider = fromOutsider(order, world.Env)
	if err := engine.Admit(order.Roster.Rules, order.Repo.Root, world.Env); err != nil {
		return Parts{}, err
	}
	if err := engine.AdmitConnections(order.Roster, order.Options, world.Env); err != nil {
		return Parts{}, err
	}
	bench := call.NewBench(ctx, order.Roster, world.Env, order.Repo.Root)
	if admit != nil {
		if err := admit(roster.Staff{Roster: order.Roster, Hosted: order.Options.Session, Unavailable: bench.Why}); err != nil {
			return Parts{}, err
		}
	}
	r, err := engine.Create(ctx, world, order)
	if err != nil {
		return Parts{}, err
	}
	return partsWith(r, bench), nil
}

// Drive takes the run as far as it can go, and records how it ended.
func (k Kind) Drive(ctx context.Context, p Parts) error {
	if err := errors.Join(p.Calls.WarnOfGaps(), p.Trees.WarnOfOpenNetwork(), p.Calls.WarnOfSetups()); err != nil {
		return err
	}
	var steer engine.Steerer
	if k.Steer != nil {
		steer = func(ctx context.Context, m engine.Message) ([]journal.JobID, error) { return k.Steer(ctx, p, m) }
	}
	return p.Run.Drive(ctx, steer, func(ctx context.Context) error {
		defer p.Trees.RemoveCheckouts() // before the end is recorded, since whoever sees that may want the run's lock
		return k.Pass(ctx, p)
	})
}
