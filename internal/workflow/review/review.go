// Package review has independent members read a change, and gives their findings as one list.
//
// The change may be a stranger's. It has no say in the roster, and none of its
// code runs unless the user asked for the gates or for a fix. Nothing is written to the user's files.
package review

import (
	"cmp"
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"agent-team/internal/engine"
	"agent-team/internal/engine/call"
	"agent-team/internal/engine/check"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/view/report"
	"agent-team/internal/workflow"
	"agent-team/internal/workflow/discover"
	"agent-team/internal/workflow/repro"
)

// Kind is the kind of run that this package drives.
var Kind = workflow.Kind{Name: "review", Pass: pass, ReadOnly: true}

type runner struct {
	log    *engine.Journal
	start  *journal.Start
	repo   *git.Repo
	team   *roster.Roster
	calls  *call.Caller
	trees  *workspace.Pool
	checks *check.Checker
	prover repro.Prover
	jobs   []journal.JobID // one for each reviewer
	panel  *panel
	place  workspace.Place // the change, never built, with what it changes as HEAD
	gate   *journal.Gate   // nil when none ran
}

// pass ends as failed when a finding is blocking.
func pass(ctx context.Context, p workflow.Parts) error {
	r := p.Run
	rn := &runner{
		log: r.Journal, start: &r.Start, repo: r.Repo, team: r.Roster,
		calls: p.Calls, trees: p.Trees, checks: p.Checks, prover: repro.New(r, p.Calls, p.Checks),
		jobs: engine.Look(r.Journal, (*runstate.State).Reviewers), panel: engine.Look(r.Journal, panelOf),
		place: workspace.Place{Files: r.Review.To, Base: r.Review.From},
	}
	if r.Review.Gates {
		if err := discover.Commands(ctx, p); err != nil {
			return err
		}
	}
	defer rn.discard(context.WithoutCancel(ctx))
	return rn.pass(ctx)
}

func (rn *runner) pass(ctx context.Context) error {
	if err := rn.panel.fill(rn.calls.Staff(nil), rn.jobs); err != nil {
		return engine.Halted(journal.Unverified, "%v", err).Hint("see what each member lacks: team doctor")
	}
	if err := rn.runGates(ctx); err != nil {
		return err
	}
	var reviewers errgroup.Group
	reviewers.SetLimit(rn.team.Rules.MaxParallel)
	absences := make([]*engine.Halt, len(rn.jobs))
	for i, job := range rn.jobs {
		reviewers.Go(func() (err error) {
			absences[i], err = rn.hear(ctx, job)
			return err
		})
	}
	if err := reviewers.Wait(); err != nil {
		return err
	}
	return rn.conclude(cmp.Or(absences...))
}

// runGates runs them in a clean checkout, so no reviewer sees what setup or project.copy brings.
func (rn *runner) runGates(ctx context.Context) error {
	if !rn.start.Review.Gates {
		return nil
	}
	subject := rn.subject(journal.ReviewGates)
	list, err := rn.checks.Due(ctx, subject)
	if err != nil {
		return err
	}
	if len(rn.checks.Expected(nil, subject.Work, check.AnyFiles)) == 0 {
		const nothing = "--gates has nothing to run: your roster sets no project.gates, and none was found"
		if err := rn.log.Say(journal.Warned, "", nothing); err != nil {
			return err
		}
	}
	// Even a gate without commands is red if the change adds a secret.
	rn.gate, err = rn.checks.Gate(ctx, rn.log.Scope(journal.ReviewGates).On(list.Texts()...), subject, engine.Again{})
	return err
}

func (rn *runner) subject(job journal.JobID) check.Subject {
	return check.Subject{Job: job, Files: rn.start.Review.To, Work: check.Whole()}
}

// hear gets the job's verdict. That nobody could give one is an absence, which the review outlives.
// The user's own limit on cost or calls is an error, so that the review stops and can be resumed.
func (rn *runner) hear(ctx context.Context, job journal.JobID) (absence *engine.Halt, err error) {
	err = rn.ask(ctx, job)
	halt, halted := errors.AsType[*engine.Halt](err)
	if !halted || halt.Status == journal.Stopped && halt.RetryAt.IsZero() {
		return nil, err
	}
	_, err = rn.log.Append(journal.Event{Type: journal.Settled, Job: job, Outcome: &journal.Outcome{Status: journal.Unverified, Reason: halt.Reason}})
	return halt, err
}

func (rn *runner) conclude(absence *engine.Halt) error {
	found := engine.Look(rn.log, report.ReviewOf)
	if len(found.Reviewers) == 0 {
		absence.Reason = "nobody could review: " + absence.Reason
		return absence
	}
	if len(found.Reviewers) < found.Asked {
		if err := rn.log.Say(journal.Warned, "", "only %d of %d reviewers could review", len(found.Reviewers), found.Asked); err != nil {
			return err
		}
	}
	if found.Blocking > 0 {
		halt := engine.Halted(journal.Failed, "%s", render.Count(found.Blocking, "blocking finding"))
		if !rn.start.Review.Fix {
			fix := fail.Action{Verb: fail.Fix, Run: rn.start.Run, Label: "to have the team fix what was found"}
			halt = halt.With(fail.Hint{Text: fix.Label + ", repeat the command with --fix", Action: fix})
		}
		return halt
	}
	return nil
}

// discard removes the checkouts, but for one whose reply is still to be weighed: only it can show that its reviewer made edits.
func (rn *runner) discard(ctx context.Context) {
	for _, job := range rn.jobs {
		unweighed := engine.Look(rn.log, func(s *runstate.State) bool {
			last := func(t journal.Type) int { return s.Last(job, t).Seq }
			return last(journal.CallFinished) > max(last(journal.Judged), last(journal.Unreadable), last(journal.Experimented))
		})
		if unweighed {
			continue
		}
		if err := rn.trees.Workspace(job).Discard(ctx); err != nil {
			_ = rn.log.Say(journal.Warned, job, "%v", err) // a journal that cannot take it fails the record of the end too
		}
	}
}
