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

// turns lets gates run in parallel or one at a time, and notes what else was running during each. Tests that share
// a port or a database can fail when run in parallel, through no fault of the work.
type turns struct {
	// file is locked during each gate too, since another run may be testing the same project.
	file  string
	queue *semaphore.Weighted

	mu sync.Mutex
	// gates is the number of gates that are running now.
	gates      int
	gatesBegun int
	// workers is the number of workers that are running now.
	workers      int
	workersEnded int
	// workerEnded is closed, and replaced by a new channel, each time that a worker ends.
	workerEnded chan struct{}
}

const everybody = math.MaxInt32

func newTurns(state, project string) *turns {
	return &turns{
		file:  filepath.Join(state, "locks", engine.Digest(project)),
		queue: semaphore.NewWeighted(everybody), workerEnded: make(chan struct{}),
	}
}

// Company says whether another gate, or a worker, was running at the same time as a gate.
type Company struct {
	Gate bool
	// Worker is closed once one of those workers has ended. It is nil if no worker was running.
	Worker <-chan struct{}
}

// take waits until a gate may start, and returns the function to call when it has ended.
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

// TakesTurns reports whether the run's gates must run one at a time, because they were seen to disturb each other.
func (pool *Pool) TakesTurns() bool {
	_, seen := pool.log.Finished(takeTurnsKey)
	return seen
}

// TakeTurnsAfter makes gates run one at a time from now on. red is a command that failed while other gates or
// workers were running, and passed alone.
func (pool *Pool) TakeTurnsAfter(red journal.Check) error {
	return pool.log.AppendOnce(journal.Event{
		Type: journal.Warned, Key: takeTurnsKey,
		Text: red.Quoted() + " was red beside other work and is green alone, so gates take turns from now on; " +
			`to avoid that, have the tests listen on $TEAM_PORT, or declare the gate "exclusive"`,
	})
}
