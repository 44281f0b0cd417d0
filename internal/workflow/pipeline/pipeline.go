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
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/check"
	"agent-team/internal/engine/deliver"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/workflow"
	"agent-team/internal/workflow/discover"
	"agent-team/internal/workflow/inspect"
	"agent-team/internal/workflow/memory"
	"agent-team/internal/workflow/untested"
)

// Kind is the kind of run that this package drives.
var Kind = workflow.Kind{Name: "pipeline", Pass: pass, Steer: steer}

type runner struct {
	log       *engine.Journal
	start     *journal.Start
	repo      *git.Repo
	team      *roster.Roster
	requests  *engine.Requests
	calls     *call.Caller
	checks    *check.Checker
	inspector inspect.Inspector
	delivery  *deliver.Deliverer
	chain     *journal.Pipeline
	space     *workspace.Workspace

	memory       string // quoted
	conversation string // what the first stage carries on

	turn    int
	head    git.Snapshot
	results []result      // the latest of each stage
	redo    []setback     // of each loop that is repeating, innermost last
	gate    *journal.Gate // on the work before the reviewer whose turn it is
	facts   []string      // about that work's tests
	retry   retry         // the user's, until its first stage has had its turn
	notes   []string      // of the user's retries so far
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

func pass(ctx context.Context, p workflow.Parts) (err error) {
	rn := &runner{
		log: p.Run.Journal, start: &p.Run.Start, repo: p.Run.Repo, team: p.Run.Roster, requests: p.Run.Requests,
		calls: p.Calls, checks: p.Checks, delivery: p.Delivery,
		inspector: inspect.New(p.Run, p.Trees, p.Checks),
		chain:     engine.Look(p.Run.Journal, (*runstate.State).Pipeline), space: p.Trees.Workspace(journal.Integration), head: p.Run.Base,
	}
	rn.results = make([]result, len(rn.chain.Links))
	notes := memory.Of(p.Run, p.Calls, rn.space, rn.chain.Name)
	rn.memory, err = notes.Recall()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(rn.chain.Links, func(link roster.Link) bool { return link.Works }) {
		if err := discover.Commands(ctx, p); err != nil {
			return err
		}
		if err := untested.Stop(ctx, rn.log, rn.checks, untested.Work{Task: rn.start.Task}); err != nil {
			return err
		}
	}
	outcome := rn.pass(ctx)
	if rn.chain.ReadOnly {
		return outcome
	}
	return notes.Keep(ctx, outcome, engine.Look(p.Run.Journal, lessons))
}

func (rn *runner) pass(ctx context.Context) error {
	if err := rn.carryOn(ctx); err != nil {
		return err
	}
	if err := rn.walk(ctx, 0); err != nil {
		return err
	}
	// Each retry followed a refusal of the work so far, so that work is not finished again.
	for _, again := range engine.Look(rn.log, retriesOf) {
		rn.retry = again
		if again.note != "" {
			rn.notes = append(rn.notes, again.note)
		}
		if err := rn.walk(ctx, again.stage); err != nil {
			return err
		}
	}
	return rn.finish(ctx)
}

// walk plays the stages in order, beginning with first. It goes back from each reviewer that objects while its loop
// has rounds left.
func (rn *runner) walk(ctx context.Context, first int) error {
	rounds := make([]int, len(rn.chain.Links))
	for i := first; i < len(rn.chain.Links); i++ {
		if err := rn.play(ctx, i); err != nil {
			return err
		}
		rn.retry = retry{}
		loop := rn.chain.Links[i].Review
		if loop == nil {
			continue
		}
		rn.redo = slices.DeleteFunc(rn.redo, func(s setback) bool { return s.reviewer == i })
		back := setback{reviewer: i}
		if rn.gate != nil && rn.gate.Colour == journal.Red {
			back.gate = rn.gate // a reviewer cannot pass what would never land
		}
		if rounds[i]++; rn.results[i].passed && back.gate == nil || rounds[i] == loop.Rounds {
			rounds[i] = 0 // an outer loop may bring it round again
			continue
		}
		rn.redo = append(rn.redo, back)
		i -= loop.Back + 1
	}
	return nil
}
