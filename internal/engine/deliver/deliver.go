// Package deliver makes a run's result, and takes it into the user's files and out again.
package deliver

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
)

// Deliverer does that for one run.
type Deliverer struct {
	log      *engine.Journal
	start    *journal.Start
	repo     *git.Repo
	refs     engine.Refs
	team     *roster.Roster
	checkout *engine.Checkout
	trees    *workspace.Pool
	checks   *check.Checker
}

// New writes nothing.
func New(r *engine.Run, trees *workspace.Pool, checks *check.Checker) *Deliverer {
	return &Deliverer{
		log: r.Journal, start: &r.Start, repo: r.Repo, refs: r.Refs(), team: r.Roster, checkout: r.Checkout,
		trees: trees, checks: checks,
	}
}

func (dv *Deliverer) result() *journal.Result {
	return engine.Look(dv.log, func(s *runstate.State) *journal.Result { return s.Result })
}

// readCheckout returns the run's state with what the user's files hold of it now.
func (dv *Deliverer) readCheckout(ctx context.Context) (*runstate.State, error) {
	state := dv.log.State()
	return engine.WithCheckout(ctx, dv.repo, state)
}

// note tells the user something each time that it happens.
func (dv *Deliverer) note(text string) error {
	_, err := dv.log.Append(journal.Event{Type: journal.Noted, Text: text})
	return err
}

// Deliver ends a run that has its result: it applies and commits it as far as it was asked to and safely can.
func (dv *Deliverer) Deliver(ctx context.Context) error {
	dv.checkout.Wait() // or it would report our own writes
	result := dv.result()
	if result == nil {
		return engine.ErrSteered
	}
	if result.Doubt != "" {
		halt := engine.Halted(journal.Unverified, "%s", result.Doubt)
		if strings.Contains(result.Doubt, check.Untested) {
			halt = halt.Hint("%s", NameTests)
		}
		return halt.Offer(fail.Apply.On(dv.start.Run), "the result is on branch %s; to take it unverified", result.Branch)
	}
	a := application{result: *result, work: check.Whole(), to: dv.start.Destination()}
	if name := dv.start.Options.ToBranch; name != "" {
		_, err := dv.commitOnBranch(ctx, a, name)
		return err
	}
	if dv.start.Options.NoApply || dv.start.Source.IsPull() {
		return nil
	}
	return dv.applyWhole(ctx, a, dv.start.Options.Commit || dv.team.Rules.Commit)
}

// Wish is what the user asks to have done with a result, besides or in place of applying it.
type Wish struct {
	Commit  bool
	Branch  string // commit it there, and leave their files alone
	Message string // in place of the result's own
}

// ApplyOnRequest delivers the result of a run that is not running, even on another branch or unverified.
func (dv *Deliverer) ApplyOnRequest(ctx context.Context, wish Wish) error {
	a, err := dv.requested(ctx, wish.Message)
	if err != nil {
		return err
	}
	if wish.Branch != "" {
		_, err = dv.CommitOnBranch(ctx, wish.Branch, wish.Message)
	} else {
		err = dv.applyWhole(ctx, a, wish.Commit)
	}
	_, halted := errors.AsType[*engine.Halt](err)
	switch {
	case err != nil && !halted:
		return err
	case a.result.Doubt == "":
		return cmp.Or(dv.log.End(err, false), err)
	case err == nil:
		err = dv.log.Say(journal.Warned, "", "what was applied is unverified: %s", a.result.Doubt)
	}
	return cmp.Or(dv.log.WriteReport(), err)
}

// requested returns the run's result on its way to where the user stands now, with this message unless it is "".
func (dv *Deliverer) requested(ctx context.Context, message string) (application, error) {
	result, err := dv.Result()
	if err != nil {
		return application{}, err
	}
	head, err := dv.repo.Head(ctx)
	return application{result: result, work: check.Whole(), to: journal.DestinationAt(head), message: message}, err
}

// Result returns the run's result, or says why there is none.
func (dv *Deliverer) Result() (journal.Result, error) {
	if result := dv.result(); result != nil {
		return *result, nil
	}
	err := fail.Usage("run %s has no result to apply: not all of its work has passed", dv.start.Run).
		Hint("see why: team status %s", dv.start.Run).
		Offer(fail.Partial.On(dv.start.Run), "to take the subtasks that have")
	if engine.Look(dv.log, func(s *runstate.State) bool { return s.Status != journal.Failed }) {
		err = err.With(engine.ResumeHint(dv.start.Run))
	}
	return journal.Result{}, err
}
