// Package review has independent members read a change, and gives their findings as one list.
//
// The change may be a stranger's. It has no say in the roster, and none of its
// code runs unless the user asked for the gates. Nothing is written to the user's files.
package review

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/roster"
	"agent-team/internal/view/report"
)

// Kind is the kind of run that this package drives.
const Kind = "review"

type runner struct {
	*engine.Run
	jobs  []journal.JobID // one for each reviewer
	panel *panel
	place engine.Place  // the change, never built, with what it changes as HEAD
	gate  *journal.Gate // nil when none ran
}

// Drive takes the review as far as it can go, and records how it ended: failed when a finding is blocking.
func Drive(ctx context.Context, r *engine.Run) error {
	return r.Drive(ctx, nil, func(ctx context.Context) error {
		e := &runner{
			Run: r, jobs: engine.Look(r, (*journal.State).Reviewers), panel: engine.Look(r, panelOf),
			place: engine.Place{Files: r.Review.To, Base: r.Review.From},
		}
		defer e.discard(context.WithoutCancel(ctx))
		return e.run(ctx)
	})
}

func (e *runner) run(ctx context.Context) error {
	if err := e.panel.fill(e.Staff(nil), e.jobs); err != nil {
		return engine.Halted(journal.Unverified, "%v", err).Hint("see what each member lacks: team doctor")
	}
	if err := e.runGates(ctx); err != nil {
		return err
	}
	var reviewers errgroup.Group
	reviewers.SetLimit(e.Roster.Rules.MaxParallel)
	absences := make([]*engine.Halt, len(e.jobs))
	for i, job := range e.jobs {
		reviewers.Go(func() (err error) {
			absences[i], err = e.hear(ctx, job)
			return err
		})
	}
	if err := reviewers.Wait(); err != nil {
		return err
	}
	return e.conclude(cmp.Or(absences...))
}

// runGates has a checkout of its own, so that no reviewer sees what setup or project.copy brings.
func (e *runner) runGates(ctx context.Context) error {
	if !e.Review.Gates {
		return nil
	}
	changed, err := e.Changed(ctx, e.Review.From, e.Review.To)
	if err != nil {
		return err
	}
	found, err := e.FoundGates(ctx, changed) // in the files from before the change, which has no say
	if err != nil {
		return err
	}
	gates := e.Roster.Project.Gates
	commands := engine.Distinct(engine.Commands(gates.Subtask), engine.Commands(gates.Integration), found)
	if len(commands) == 0 {
		return e.Say(journal.Warned, "", "--gates has nothing to run: your roster sets no project.gates, and none was found")
	}
	event, err := e.Scope(journal.ReviewGates).On(commands...).Gate(ctx, "gate",
		engine.Gates{Commands: commands, Paths: roster.Scopes(gates.Subtask, gates.Integration), Space: e.Workspace(journal.ReviewGates), Place: e.place})
	e.gate = event.Gate
	return err
}

// hear gets the job's verdict. That nobody could give one is an absence, which the review outlives.
// The user's own limit on cost or calls is an error, so that the review stops and can be resumed.
func (e *runner) hear(ctx context.Context, job journal.JobID) (absence *engine.Halt, err error) {
	err = e.ask(ctx, job)
	halt, halted := errors.AsType[*engine.Halt](err)
	if !halted || halt.Status == journal.Stopped && halt.RetryAt.IsZero() {
		return nil, err
	}
	_, err = e.Append(journal.Event{Type: journal.Settled, Job: job, Outcome: &journal.Outcome{Status: journal.Unverified, Reason: halt.Reason}})
	return halt, err
}

func (e *runner) conclude(absence *engine.Halt) error {
	found := engine.Look(e.Run, report.ReviewOf)
	if len(found.Reviewers) == 0 {
		absence.Reason = "nobody could review: " + absence.Reason
		return absence
	}
	if len(found.Reviewers) < found.Asked {
		if err := e.Say(journal.Warned, "", "only %d of %d reviewers could review", len(found.Reviewers), found.Asked); err != nil {
			return err
		}
	}
	if found.Blocking > 0 {
		return engine.Halted(journal.Failed, "%s", render.Count(found.Blocking, "blocking finding"))
	}
	return nil
}

// discard removes the checkouts, but for one whose reply is still to be weighed: only it can show that its reviewer made edits.
func (e *runner) discard(ctx context.Context) {
	for _, job := range slices.Concat(e.jobs, []journal.JobID{journal.ReviewGates}) {
		unweighed := engine.Look(e.Run, func(s *journal.State) bool {
			return s.Last(job, journal.CallFinished).Seq > max(s.Last(job, journal.Judged).Seq, s.Last(job, journal.Unreadable).Seq)
		})
		if unweighed {
			continue
		}
		if err := e.Workspace(job).Discard(ctx); err != nil {
			_ = e.Say(journal.Warned, job, "%v", err) // a journal that cannot take it fails the record of the end too
		}
	}
}
