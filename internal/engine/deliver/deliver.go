// Package deliver makes a run's result, writes it to the user's files or commits it, and undoes that.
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

// Deliverer makes, applies, commits and undoes the result of one run.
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

// New returns the run's Deliverer. It writes nothing yet.
func New(r *engine.Run, trees *workspace.Pool, checks *check.Checker) *Deliverer {
	return &Deliverer{
		log: r.Journal, start: &r.Start, repo: r.Repo, refs: r.Refs(), team: r.Roster, checkout: r.Checkout,
		trees: trees, checks: checks,
	}
}

func (dv *Deliverer) result() *journal.Result {
	return engine.Look(dv.log, func(s *runstate.State) *journal.Result { return s.Result })
}

// readCheckout returns the run's state, including how much of its work is in the user's files now.
func (dv *Deliverer) readCheckout(ctx context.Context) (*runstate.State, error) {
	state := dv.log.State()
	return engine.WithCheckout(ctx, dv.repo, state)
}

// note records a message for the user. Unlike Journal.Say, it records a repeated message again.
func (dv *Deliverer) note(text string) error {
	_, err := dv.log.Append(journal.Event{Type: journal.Noted, Text: text})
	return err
}

// Deliver ends a run that has its result. It applies and commits the result, as far as the user asked for that and
// it is safe.
func (dv *Deliverer) Deliver(ctx context.Context) error {
	// The watch on the user's files must finish first, or it would report this write as a member's.
	dv.checkout.Wait()
	result := dv.result()
	if result == nil {
		return engine.ErrSteered
	}
	if result.Doubt != "" {
		halt := engine.Halted(journal.Unverified, "%s", result.Doubt)
		if strings.Contains(result.Doubt, check.Untested) {
			halt = halt.Hint("%s", NameTests)
		}
		return halt.Offer(fail.Apply.On(dv.start.Run), "the result is %s; to take it unverified", result.Where())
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

// Wish holds the options of team apply: whether and where to commit the result, and with which message.
type Wish struct {
	Commit bool
	// Branch, if set, is the branch to commit the result on. The user's files are then left alone.
	Branch string
	// Message, if set, replaces the result's own commit message.
	Message string
}

// ApplyOnRequest delivers the result of a run that has ended, because the user has asked for it. Unlike Deliver, it
// does so even if they have switched branches, or if the result is unverified.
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
		err = dv.endUnverified(a.result.Doubt)
	}
	return cmp.Or(dv.log.WriteReport(), err)
}

// endUnverified follows the delivery of an unverified result. The run may last have ended for another reason, as in a
// merge with the user's files, and its status would then hide the doubt.
func (dv *Deliverer) endUnverified(doubt string) error {
	err := dv.log.Say(journal.Warned, "", "what was applied is unverified: %s", doubt)
	if err != nil || engine.Look(dv.log, func(s *runstate.State) bool { return s.Reason == doubt }) {
		return err
	}
	return dv.log.End(engine.Halted(journal.Unverified, "%s", doubt), false)
}

// requested returns an application of the run's result to the branch that the user is on now. message may be "".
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
		Hint("see why: team status %s", dv.start.Run)
	if len(engine.Look(dv.log, (*runstate.State).PassedSubtasks)) > 0 {
		err = err.Offer(fail.Partial.On(dv.start.Run), "to take the subtasks that have")
	}
	if engine.Look(dv.log, func(s *runstate.State) bool { return s.Status != journal.Failed }) {
		err = err.With(engine.ResumeHint(dv.start.Run))
	}
	return journal.Result{}, err
}
