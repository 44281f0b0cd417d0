package task

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"agent-team/internal/engine"
	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/runstate"
)

// reopened is a queue of the subtasks that the user or a ticket has reopened, for the scheduler to start again.
type reopened struct {
	mu   sync.Mutex
	ids  []string
	wake chan struct{}
}

func newReopened() *reopened { return &reopened{wake: make(chan struct{}, 1)} }

func (n *reopened) add(ids ...string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.ids = append(n.ids, ids...)
	select {
	case n.wake <- struct{}{}:
	default:
	}
}

func (n *reopened) take() (ids []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	ids, n.ids = n.ids, nil
	return ids
}

// schedule calls do for each subtask as soon as all its dependencies have succeeded, and again when it is reopened.
// It returns each subtask's error by id, nil for success. A subtask that never started has no entry.
func schedule(ctx context.Context, p *plan.Plan, slots *slots, again *reopened, do func(context.Context, plan.Subtask, *slot) error) map[string]error {
	type ending struct {
		id   string
		slot *slot
		err  error
	}
	ended, endings := map[string]error{}, make(chan ending)
	running, outdated := map[string]context.CancelCauseFunc{}, map[string]bool{}
	notDone := func(id string) bool { err, ok := ended[id]; return !ok || err != nil }
	launch := func() {
		for _, id := range again.take() {
			if delete(ended, id); running[id] != nil {
				outdated[id] = true
				running[id](engine.ErrSteered)
			}
		}
		for _, s := range p.Subtasks {
			if _, over := ended[s.ID]; !over && running[s.ID] == nil && !slices.ContainsFunc(s.DependsOn, notDone) {
				own, cancel := context.WithCancelCause(ctx)
				running[s.ID] = cancel
				slot := slots.reserve(false)
				go func() { endings <- ending{s.ID, slot, do(own, s, slot)} }()
			}
		}
	}
	for launch(); len(running) > 0; {
		select {
		case <-again.wake:
			launch()
		case e := <-endings:
			if running[e.id](nil); !outdated[e.id] {
				ended[e.id] = e.err
			}
			delete(running, e.id)
			delete(outdated, e.id)
			// Dependents join the queue before this slot is freed, so that their first attempts get it before a
			// waiting rework.
			launch()
			e.slot.release()
		}
	}
	return ended
}

// sumUp combines the subtasks' errors into the run's, and marks the dependents of failed subtasks as skipped.
func (ex *executor) sumUp(ctx context.Context, scheduled *plan.Plan, ended map[string]error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	// The run takes the last of these statuses that any subtask has. Stopped outranks Failed, because a resume can
	// still finish a stopped subtask.
	rank := []journal.Status{"", journal.Unverified, journal.Failed, journal.Stopped}
	whole := &engine.Halt{}
	var reasons []string
	failed := 0
	for _, s := range scheduled.Ordered() {
		err := ended[s.ID]
		if err == nil {
			continue
		}
		halt, ok := errors.AsType[*engine.Halt](err)
		if !ok {
			return fmt.Errorf("subtask %s: %w", s.ID, err)
		}
		if slices.Index(rank, halt.Status) > slices.Index(rank, whole.Status) {
			whole.Status = halt.Status
		}
		if halt.RetryAt.After(whole.RetryAt) {
			whole.RetryAt = halt.RetryAt
		}
		if !slices.ContainsFunc(reasons, func(r string) bool { return strings.HasSuffix(r, halt.Reason) }) {
			reasons = append(reasons, journal.JobID(s.ID).String()+": "+halt.Reason)
		}
		whole = whole.With(halt.Hints...)
		whole.Suspicions = engine.Distinct(whole.Suspicions, halt.Suspicions)
		whole.ToCopy = engine.Distinct(whole.ToCopy, halt.ToCopy)
		if halt.Status == journal.Failed {
			if failed++; failed == 1 {
				whole = whole.With(waysOn(ex.log, journal.JobID(s.ID))...)
			}
			if err := ex.skipDependents(s.ID); err != nil {
				return err
			}
		}
	}
	if len(reasons) == 0 {
		return nil
	}
	whole.Reason = strings.Join(reasons, "; ")
	if whole.Status == journal.Failed {
		whole = whole.Offer(fail.Replan.On(ex.start.Run).Asking(fail.ForText), "change the plan")
		if len(engine.Look(ex.log, (*runstate.State).PassedSubtasks)) > 0 {
			whole = whole.Offer(fail.Partial.On(ex.start.Run), "take what passed")
		}
		whole = whole.Offer(fail.Diff.On(ex.start.Run), "every subtask's work is kept")
	}
	return whole
}

func (ex *executor) skipDependents(id string) error {
	for _, dependent := range ex.agreed.plan.Dependents(id) {
		outcome := journal.Outcome{Status: journal.Skipped, Reason: "it depends on " + id + ", which failed"}
		if job := journal.JobID(dependent); ex.log.Job(job).Status != journal.Skipped {
			if err := settle(ex.log, job, outcome); err != nil {
				return err
			}
		}
	}
	return nil
}
