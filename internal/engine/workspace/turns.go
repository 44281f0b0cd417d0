package workspace

import (
	"context"
	"math"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/semaphore"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/store"
)

// turns lets gates run side by side or alone, and knows which of them had company.
// Tests that share a port or a database are red beside each other, through nobody's fault.
type turns struct {
	file  string // locked too, since another run may be testing the same project
	queue *semaphore.Weighted

	mu           sync.Mutex
	gates        int // running now
	gatesBegun   int
	workers      int // at work now
	workersEnded int
	workerEnded  chan struct{} // closed, and replaced, when one ends
}

const everybody = math.MaxInt32

func newTurns(state, project string) *turns {
	return &turns{
		file:  filepath.Join(state, "locks", engine.Digest(project)),
		queue: semaphore.NewWeighted(everybody), workerEnded: make(chan struct{}),
	}
}

// Company is who else was at work while a gate ran.
type Company struct {
	Gate   bool
	Worker <-chan struct{} // closed once one of the workers has ended; nil when there was none
}

// take waits for a gate's turn, and returns the function that ends it.
func (t *turns) take(ctx context.Context, alone bool) (leave func() Company, err error) {
	lock := flock.New(t.file)
	room, tryLock := int64(1), lock.TryRLockContext
	if alone {
		room, tryLock = everybody, lock.TryLockContext
	}
	if err := store.MakeDir(filepath.Dir(t.file)); err != nil {
		return nil, err
	}
	if err := t.queue.Acquire(ctx, room); err != nil {
		return nil, context.Cause(ctx)
	}
	if _, err := tryLock(ctx, 10*time.Millisecond); err != nil {
		t.queue.Release(room)
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.gates++
	t.gatesBegun++
	crowded, begun, ended, workerEnded := t.gates > 1, t.gatesBegun, t.workersEnded, t.workerEnded
	return func() Company {
		defer t.queue.Release(room)
		defer lock.Unlock()
		t.mu.Lock()
		defer t.mu.Unlock()
		t.gates--
		with := Company{Gate: crowded || t.gatesBegun > begun}
		if t.workers > 0 || t.workersEnded > ended {
			with.Worker = workerEnded
		}
		return with
	}, nil
}

// working notes that a worker has begun, and returns the function that notes its end.
func (t *turns) working() (ended func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.workers++
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.workers--
		t.workersEnded++
		close(t.workerEnded)
		t.workerEnded = make(chan struct{})
	}
}

const takeTurnsKey = "take-turns"

// TakesTurns reports whether the run has seen that its gates disturb each other.
func (pool *Pool) TakesTurns() bool {
	_, seen := pool.log.Finished(takeTurnsKey)
	return seen
}

// TakeTurnsAfter has gates run one at a time from now on, because this command was red only beside other work.
func (pool *Pool) TakeTurnsAfter(red journal.Check) error {
	return pool.log.AppendOnce(journal.Event{
		Type: journal.Warned, Key: takeTurnsKey,
		Text: red.Quoted() + " was red beside other work and is green alone, so gates take turns from now on; " +
			`to avoid that, have the tests listen on $TEAM_PORT, or declare the gate "exclusive"`,
	})
}
