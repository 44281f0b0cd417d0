// Package pipeline takes a task through a fixed chain of roles, in one worktree.
//
// Like every kind of run it starts again from the top on a resume, with
// finished steps answered from the journal. Stages are counted in turns, so a
// stage that a loop repeats is new work on a new channel.
package pipeline

import (
	"context"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/workflow/memory"
)

// Kind is the kind of run that this package drives.
const Kind = "pipeline"

type runner struct {
	*engine.Run
	chain *journal.Pipeline
	space *engine.Workspace

	memory       string // quoted
	conversation string // what the first stage carries on

	turn    int
	head    git.Snapshot
	results []result      // the latest of each stage
	redo    []setback     // of each loop that is repeating, innermost last
	gate    *journal.Gate // on the work before the reviewer whose turn it is
}

// result is what a stage gave.
type result struct {
	text    string
	members []string // who has played it, in any round
	passed  bool     // of a reviewer
}

// setback is why a loop is repeating.
type setback struct {
	reviewer int
	gate     *journal.Gate // when red
}

// Drive takes the run as far as it can go, and records how it ended.
func Drive(ctx context.Context, r *engine.Run) error {
	return r.Drive(ctx, nil, func(ctx context.Context) (err error) {
		e := &runner{Run: r, chain: engine.Look(r, (*journal.State).Pipeline), space: r.Workspace(journal.Integration), head: r.Base}
		e.results = make([]result, len(e.chain.Links))
		notes := memory.Of(r, e.space, e.chain.Name)
		if e.memory, err = notes.Recall(); err != nil {
			return err
		}
		outcome := e.run(ctx)
		if e.chain.ReadOnly {
			return outcome
		}
		return notes.Keep(ctx, outcome, engine.Look(r, lessons))
	})
}

func (e *runner) run(ctx context.Context) error {
	if err := e.carryOn(ctx); err != nil {
		return err
	}
	if err := e.walk(ctx); err != nil {
		return err
	}
	return e.finish(ctx)
}

// walk plays the stages in order, and goes back from each reviewer that objects while its loop has rounds left.
func (e *runner) walk(ctx context.Context) error {
	rounds := make([]int, len(e.chain.Links))
	for i := 0; i < len(e.chain.Links); i++ {
		if err := e.play(ctx, i); err != nil {
			return err
		}
		loop := e.chain.Links[i].Review
		if loop == nil {
			continue
		}
		e.redo = slices.DeleteFunc(e.redo, func(s setback) bool { return s.reviewer == i })
		back := setback{reviewer: i}
		if e.gate != nil && e.gate.Colour == journal.Red {
			back.gate = e.gate // a reviewer cannot pass what would never land
		}
		if rounds[i]++; e.results[i].passed && back.gate == nil || rounds[i] == loop.Rounds {
			rounds[i] = 0 // an outer loop may bring it round again
			continue
		}
		e.redo = append(e.redo, back)
		i -= loop.Back + 1
	}
	return nil
}
