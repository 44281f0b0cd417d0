package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// ErrLive says that another process is driving the run.
var ErrLive = errors.New("the run is in progress")

const lockPoll = 10 * time.Millisecond

// locks are the two that an engine holds. The engine's own dies with it. The
// other is shared with every supervisor that it starts, and so is free only
// when the last agent of a killed engine is gone.
type locks struct {
	engine *flock.Flock
	agents *os.File
}

func engineLock(dir string) *flock.Flock {
	return flock.New(filepath.Join(dir, "engine.lock"), flock.SetPermissions(0o600))
}

func takeLocks(ctx context.Context, dir string) (*locks, error) {
	l := &locks{engine: engineLock(dir)}
	// Live holds the lock for an instant, so one refusal does not mean an engine.
	brief, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	defer cancel()
	if ok, err := l.engine.TryLockContext(brief, lockPoll); !ok {
		if ctx.Err() == nil && brief.Err() != nil {
			return nil, ErrLive
		}
		return nil, err
	}
	if err := l.awaitAgents(ctx, filepath.Join(dir, "agents.lock")); err != nil {
		l.release()
		return nil, err
	}
	return l, nil
}

func (l *locks) awaitAgents(ctx context.Context, path string) (err error) {
	if l.agents, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return err
	}
	for start := time.Now(); ; time.Sleep(lockPoll) {
		err := syscall.Flock(int(l.agents.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		switch {
		case !errors.Is(err, syscall.EWOULDBLOCK):
			return err
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case time.Since(start) > 30*time.Second:
			return fmt.Errorf("an agent of the run's earlier engine has not ended: it holds %s", path)
		}
	}
}

func (l *locks) release() {
	_ = l.agents.Close() // closing is what frees both, and it cannot fail to
	_ = l.engine.Close()
}

// Live reports whether a process is driving the run in dir.
func Live(dir string) bool {
	probe := engineLock(dir)
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free
}
