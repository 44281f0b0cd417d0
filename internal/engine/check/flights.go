package check

import (
	"context"
	"sync"

	"agent-team/internal/journal"
)

// flights are the checks that this process has run or is running, so that all who ask for one share it.
type flights struct {
	mu    sync.Mutex
	byKey map[string]*flight
}

// flight is one run of a check. It goes on for as long as anybody waits for it.
type flight struct {
	began   int // the journal's last event at that time
	waiting int
	cancel  context.CancelFunc
	done    chan struct{}

	gate *journal.Gate // once done
	err  error
}

func (f *flight) isDone() bool {
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}

// request is a caller's wish for the check with this key.
type request struct {
	key    string
	seq    int                  // the journal's last event
	stands func(began int) bool // whether an outcome that is not green still holds
	run    func(context.Context) (*journal.Gate, error)
}

// share returns the outcome of the flight with the request's key, and starts one if there is none.
// An error is not remembered.
func (fs *flights) share(ctx context.Context, r request) (*journal.Gate, error) {
	f := fs.join(ctx, r)
	select {
	case <-f.done:
	case <-ctx.Done():
	}
	fs.leave(r.key, f)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return f.gate, f.err
}

func (fs *flights) join(ctx context.Context, r request) *flight {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	f := fs.byKey[r.key]
	if f != nil && f.isDone() && (f.err != nil || f.gate.Colour != journal.Green && !r.stands(f.began)) {
		f = nil
	}
	if f == nil {
		own, cancel := context.WithCancel(context.WithoutCancel(ctx))
		f = &flight{began: r.seq, cancel: cancel, done: make(chan struct{})}
		fs.byKey[r.key] = f
		go func() {
			defer close(f.done)
			defer cancel()
			f.gate, f.err = r.run(own)
		}()
	}
	f.waiting++
	return f
}

// leave ends a flight that nobody waits for any more, and returns once its processes are gone.
func (fs *flights) leave(key string, f *flight) {
	fs.mu.Lock()
	f.waiting--
	abandoned := f.waiting == 0 && !f.isDone()
	if abandoned {
		delete(fs.byKey, key)
	}
	fs.mu.Unlock()
	if abandoned {
		f.cancel()
		<-f.done
	}
}
