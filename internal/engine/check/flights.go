package check

import (
	"context"
	"sync"

	"agent-team/internal/journal"
)

// flights holds the checks that this process has run or is running, so that callers who ask for the same check
// share one run of it.
type flights struct {
	mu    sync.Mutex
	byKey map[string]*flight
}

// flight is one run of a check in the background. It is cancelled when no caller waits for it any more.
type flight struct {
	// began is the number of the journal's last event when the check began.
	began   int
	waiting int
	cancel  context.CancelFunc
	done    chan struct{}

	// gate and err are set once done is closed.
	gate *journal.Gate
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

// request asks for the check with this key, and says how to run it if nobody has yet.
type request struct {
	key string
	// seq is the number of the journal's last event at the time of the request.
	seq int
	// stands reports whether an outcome that is not green can be reused, given the event number at which its check
	// began.
	stands func(began int) bool
	run    func(context.Context) (*journal.Gate, error)
}

// share returns the outcome of the requested check. It waits for a run that is under way, or else starts one. A run
// that ended in an error is not reused.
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

// leave notes that a caller has stopped waiting. If it was the last, and the check is still running, leave cancels
// the check and waits for its processes to end.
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
