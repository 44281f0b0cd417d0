package engine

import (
	"context"
	"errors"
	"sync"

	"agent-team/internal/journal"
)

// ErrSteered ends the current pass through the workflow, because a job was reopened or the plan must change. Drive
// then runs the workflow again from the top.
var ErrSteered = errors.New("the run was steered")

// Steerer checks a message from the user against the run's state, and records it. It returns the jobs that must
// start again: none for a note, and journal.Planning if the whole run must.
type Steerer func(ctx context.Context, m Message) ([]journal.JobID, error)

// steering passes the user's messages, such as a retry, to the running workflow.
type steering struct {
	mu      sync.Mutex
	steerer Steerer
	// restart cancels the current pass through the workflow. It is nil when no pass is running.
	restart context.CancelCauseFunc
	listen  func([]journal.JobID) bool
}

// OnSteer registers listen, which is offered the jobs that the user reopens. If it returns true, it restarts them
// itself. Otherwise the whole workflow restarts, which cuts off every call under way. After remove has returned,
// listen is not called again.
func (r *Run) OnSteer(listen func([]journal.JobID) bool) (remove func()) {
	set := func(to func([]journal.JobID) bool) {
		r.steering.mu.Lock()
		defer r.steering.mu.Unlock()
		r.steering.listen = to
	}
	set(listen)
	return func() { set(nil) }
}

func (r *Run) steer(ctx context.Context, m Message) error {
	s := &r.steering
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.restart == nil || s.steerer == nil {
		return ErrNotLive
	}
	jobs, err := s.steerer(ctx, m)
	if err == nil && m.Limits != (journal.Limits{}) {
		_, err = r.Append(journal.Event{Type: journal.Limited, Limits: &m.Limits, Text: "the user sets new limits"})
	}
	if err == nil && len(jobs) > 0 && (s.listen == nil || !s.listen(jobs)) {
		s.restart(ErrSteered)
	}
	return err
}

// passes runs body, and runs it again each time that it is ended with ErrSteered. A new pass is cheap, because
// finished steps are answered from the journal.
func (r *Run) passes(ctx context.Context, steerer Steerer, body func(context.Context) error) error {
	s := &r.steering
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.steerer = steerer; ; {
		pass, restart := context.WithCancelCause(ctx)
		s.restart = restart
		s.mu.Unlock()
		err := body(pass)
		s.mu.Lock()
		steered := errors.Is(context.Cause(pass), ErrSteered) || errors.Is(err, ErrSteered)
		restart(nil)
		if s.restart = nil; !steered || ctx.Err() != nil {
			return err
		}
	}
}
