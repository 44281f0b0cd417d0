package task

import (
	"context"
	"slices"
	"sync"
)

// slots limits how many attempts run at once. First attempts get a slot before reworks do, and otherwise the one
// that has waited longest gets it.
type slots struct {
	mu      sync.Mutex
	free    int
	waiting []*slot
}

// A slot is one job's request to run an attempt. It waits in the queue until granted is closed.
type slot struct {
	of      *slots
	retry   bool
	granted chan struct{}
}

func newSlots(n int) *slots { return &slots{free: n} }

// reserve joins the queue and returns at once, so that the order of the calls decides the order of the queue.
func (s *slots) reserve(retry bool) *slot {
	s.mu.Lock()
	defer s.mu.Unlock()
	mine := &slot{of: s, retry: retry, granted: make(chan struct{})}
	s.waiting = append(s.waiting, mine)
	s.grant()
	return mine
}

func (s *slots) grant() {
	for ; s.free > 0 && len(s.waiting) > 0; s.free-- {
		i := max(0, slices.IndexFunc(s.waiting, func(w *slot) bool { return !w.retry }))
		close(s.waiting[i].granted)
		s.waiting = slices.Delete(s.waiting, i, i+1)
	}
}

func (s *slot) wait(ctx context.Context) error {
	select {
	case <-s.granted:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// release frees the slot or, if it has not been granted yet, leaves the queue. It must be called only once.
func (s *slot) release() {
	s.of.mu.Lock()
	defer s.of.mu.Unlock()
	if i := slices.Index(s.of.waiting, s); i >= 0 {
		s.of.waiting = slices.Delete(s.of.waiting, i, i+1)
		return
	}
	s.of.free++
	s.of.grant()
}

// requeue lets first attempts that are waiting go ahead, and then takes the slot again.
func (s *slot) requeue(ctx context.Context) error {
	s.release()
	s.of.mu.Lock()
	s.retry, s.granted = true, make(chan struct{})
	s.of.waiting = append(s.of.waiting, s)
	s.of.grant()
	s.of.mu.Unlock()
	return s.wait(ctx)
}
