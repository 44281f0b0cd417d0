package call

import (
	"sync"
	"time"

	"agent-team/internal/journal"
)

const (
	// toolInterval keeps a member that uses many tools from swelling the journal.
	toolInterval = 2 * time.Second
)

// showTools returns what records a call's current tool. It must be stopped before the call's end is recorded.
func (cr *Caller) showTools(call string) *throttle {
	return &throttle{
		pass:  func(what string) { cr.log.Show(journal.Activity{Call: call, What: what}) },
		later: func(f func()) { time.AfterFunc(toolInterval, f) },
	}
}

// throttle passes on a value at once, and then only the latest of each interval.
// The last of a burst is never dropped, because that is the tool that takes long.
type throttle struct {
	pass  func(string)
	later func(func()) // calls its argument after the interval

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
