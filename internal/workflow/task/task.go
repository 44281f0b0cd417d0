// Package task takes a task through six stages, one file each: plan, audit, execute, verify, rework and integrate.
//
// Models judge; this code decides what may happen next. It runs again from the top on every resume, with finished
// steps answered from the journal.
//
// The package uses these words:
//   - A job is a subtask or a merge. Its base is the files that it starts from, and its head is its current work.
//   - A round of a job ends when the user or a ticket reopens it. Each round has one or more attempts.
//   - A squad is a group of members that owns a set of paths, and may have an acceptance command of its own.
//   - The fence undoes a subtask's changes to the files of another squad.
//   - A ticket sends a failure that one job has met back to the subtask that caused it.
//   - A flag is something suspect that the engine has found in a job's tests or gates, for the verifier to rule on.
//   - A doubt is a reason why work is unverified although nothing is red, such as a gate that could not run.
package task

import (
	"cmp"
	"context"

	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/deliver"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/workflow"
	"agent-team/internal/workflow/discover"
	"agent-team/internal/workflow/inspect"
	"agent-team/internal/workflow/memory"
	"agent-team/internal/workflow/repro"
)

// kindName is what journals and JSON call a run of this kind.
const kindName = "protocol"

// Kind is the kind of run that this package drives.
var Kind = workflow.Kind{Name: kindName, Pass: pass, Steer: steer}

// flow holds the parts that take a run through the stages once. A resume or a replan builds a new one.
type flow struct {
	log        *engine.Journal
	calls      *call.Caller
	delivery   *deliver.Deliverer
	rules      roster.Rules
	notes      memory.Memory
	space      *workspace.Workspace
	agreed     *agreement
	gates      *gatekeeper
	briefs     *briefer
	opener     *opener
	preparer   *preparer
	verifier   *verifier
	reworker   *reworker
	planner    *planner
	executor   *executor
	integrator *integrator
}

// newFlow builds the parts in the order of their dependencies, and gives each only what it uses.
func newFlow(p workflow.Parts) *flow {
	r := p.Run
	rules, shape := r.Roster.Rules, shapeOf(r)
	// This is the run's own worktree. The plan is made in it, and later the subtasks are merged in it.
	space := p.Trees.Workspace(journal.Integration)
	agreed := &agreement{log: r.Journal, team: r.Roster}
	inspector := inspect.New(r, p.Trees, p.Checks)
	gates := &gatekeeper{
		log: r.Journal, start: &r.Start,
		checks: p.Checks, inspector: inspector, agreed: agreed,
	}
	briefs := &briefer{
		log: r.Journal, start: &r.Start, repo: r.Repo, team: r.Roster, world: r.World,
		calls: p.Calls, trees: p.Trees, checks: p.Checks, rules: rules, shape: shape, space: space,
		agreed: agreed, gates: gates,
	}
	opener := &opener{
		log: r.Journal, start: &r.Start, repo: r.Repo, refs: r.Refs(),
		agreed: agreed,
	}
	preparer := &preparer{
		log: r.Journal, repo: r.Repo,
		trees: p.Trees, checks: p.Checks, inspector: inspector, agreed: agreed, opener: opener,
		parallel: cmp.Or(r.Options.Parallel, rules.MaxParallel),
	}
	planner := &planner{
		log: r.Journal, start: &r.Start, repo: r.Repo, team: r.Roster, requests: r.Requests,
		calls: p.Calls, trees: p.Trees, checks: p.Checks, rules: rules, shape: shape, space: space,
		agreed: agreed, gates: gates, briefs: briefs, preparer: preparer,
	}
	verifier := &verifier{
		log: r.Journal, start: &r.Start, repo: r.Repo,
		calls: p.Calls, checks: p.Checks, agreed: agreed, gates: gates, briefs: briefs, opener: opener, preparer: preparer,
		repros: repro.New(r, p.Calls, p.Checks),
	}
	tickets := &ticketer{
		log: r.Journal, start: &r.Start, repo: r.Repo, team: r.Roster,
		calls: p.Calls, trees: p.Trees, agreed: agreed, briefs: briefs,
	}
	reworker := &reworker{
		log: r.Journal, start: &r.Start,
		calls: p.Calls, checks: p.Checks, rules: rules,
		agreed: agreed, gates: gates, briefs: briefs, opener: opener, preparer: preparer, verifier: verifier, tickets: tickets,
	}
	executor := &executor{
		log: r.Journal, start: &r.Start, repo: r.Repo,
		trees: p.Trees, rules: rules, shape: shape, onSteer: r.OnSteer,
		agreed: agreed, gates: gates, preparer: preparer, opener: opener, verifier: verifier, reworker: reworker, tickets: tickets,
	}
	integrator := &integrator{
		log: r.Journal, checks: p.Checks, delivery: p.Delivery, rules: rules, shape: shape, space: space,
		agreed: agreed, gates: gates, preparer: preparer, opener: opener, verifier: verifier, reworker: reworker, tickets: tickets,
	}
	return &flow{
		log: r.Journal, calls: p.Calls, delivery: p.Delivery, rules: rules, space: space,
		notes:  memory.Of(r, p.Calls, space, kindName),
		agreed: agreed, gates: gates, briefs: briefs, opener: opener, preparer: preparer, verifier: verifier, reworker: reworker,
		planner: planner, executor: executor, integrator: integrator,
	}
}

func pass(ctx context.Context, p workflow.Parts) error {
	// The project's commands are looked for first, so that the brief for the plan can list them.
	if err := discover.Commands(ctx, p); err != nil {
		return err
	}
	f := newFlow(p)
	defer f.preparer.begin(ctx)()
	return f.agreed.nameProved(f.runWithMemory(ctx))
}

func (f *flow) stages(ctx context.Context) error {
	defer f.gates.beginBaseline(ctx)()
	var err error
	// The first two stages make the plan and audit it.
	if f.agreed.plan, err = f.planner.agree(ctx); err != nil {
		return err
	}
	if err := f.gates.stopIfUntestable(ctx); err != nil {
		return err
	}
	// Each subtask is executed, verified and reworked without waiting for the others.
	if err := f.executor.execute(ctx); err != nil {
		return err
	}
	if onlyQuestions, err := f.executor.conclude(); err != nil || onlyQuestions {
		return err
	}
	if err := f.gates.awaitBaseline(ctx); err != nil {
		return err
	}
	if err := f.integrator.integrate(ctx); err != nil {
		return err
	}
	return f.delivery.Deliver(ctx)
}
