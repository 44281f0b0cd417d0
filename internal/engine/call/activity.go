package call

import (
	"sync"
	"time"

	"agent-team/internal/journal"
)

const (
	// toolInterval is the least time between two records of which tool a member is using. It keeps the journal
	// small.
	toolInterval = 2 * time.Second
)

// showTools returns a throttle that records which tool the member is using. It must be stopped before the call's
// end is recorded.
func (cr *Caller) showTools(call string) *throttle {
	return &throttle{
		pass:  func(what string) { cr.log.Show(journal.Activity{Call: call, What: what}) },
		later: func(f func()) { time.AfterFunc(toolInterval, f) },
	}
}

// throttle passes the first value on at once, and after that only the latest value of each interval. The last value
// of a burst is never dropped, because it names the tool that the member is still waiting for.
type throttle struct {
	pass func(string)
	// later calls its argument once the interval has passed.
	later func(func())

	mu               sync.Mutex
	latest, passed   string
	resting, stopped bool
}

func (t *throttle) offer(what string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.latest = what; !t.resting {
		t.flush()
	}
}

func (t *throttle) flush() {
	if t.resting = !t.stopped && t.latest != t.passed; !t.resting {
		return
	}
	t.passed = t.latest
	t.pass(t.latest)
	t.later(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.flush()
	})
}

func (t *throttle) stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stopped = true
}
