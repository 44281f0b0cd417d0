package engine

import (
	"context"
	"errors"
	"sync"

	"agent-team/internal/journal"
)

// ErrSteered ends a pass over the run that a person's word has made out of date. Drive then begins another.
var ErrSteered = errors.New("the run was steered")

// Steerer checks a person's message against the run's state and records it. It returns the jobs
// that must be taken up afresh: none for a note, and journal.Planning when that is all of them.
type Steerer func(ctx context.Context, m Message) ([]journal.JobID, error)

// steering carries a person's word to whatever the engine is doing.
type steering struct {
	mu      sync.Mutex
	steerer Steerer
	restart context.CancelCauseFunc // of the pass under way; nil when there is none
	listen  func([]journal.JobID) bool
}

// OnSteer lets listen take up steered jobs in place of a new pass, which would cut off every call under way.
// It reports whether it can. Once the returned function has returned, it is not called again.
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

// passes runs body until it ends with nobody having steered meanwhile. Finished steps come from the journal, so a new pass is cheap.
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
