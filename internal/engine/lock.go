package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/proc"
	"agent-team/internal/runstate"
)

// ErrLive says that another process is driving the run.
var ErrLive = errors.New("the run is in progress")

const lockPoll = 10 * time.Millisecond

// LockPath returns the file that the engine of the run in dir keeps locked. The file contains that engine's process
// id.
func LockPath(dir string) string { return filepath.Join(dir, "engine.lock") }

// locks are the two file locks that an engine holds. The lock engine is released when the engine's process ends.
// The lock agents is inherited by the supervisor of each command, so after a kill it stays held until the last of
// those has ended.
type locks struct {
	engine, agents *os.File
}

// takeLocks takes both locks. If handed is not nil, it is the engine's lock, inherited from the process that called
// Detach.
func takeLocks(ctx context.Context, dir string, handed *os.File) (_ *locks, err error) {
	l := &locks{engine: handed}
	if handed == nil {
		// Live takes this lock for an instant to test it. One failure therefore does not prove that an engine is
		// running, and the lock is retried briefly.
		if l.engine, err = lockFile(ctx, LockPath(dir), 300*time.Millisecond); err != nil {
			return nil, err
		}
	}
	// The process id is written for a person who needs to find a detached engine. The program never reads it.
	_, _ = l.engine.WriteAt(fmt.Appendf(nil, "%-10d\n", os.Getpid()), 0)
	path := filepath.Join(dir, "agents.lock")
	if l.agents, err = lockFile(ctx, path, 30*time.Second); errors.Is(err, ErrLive) {
		err = fmt.Errorf("an agent of the run's earlier engine has not ended: it holds %s", path)
	}
	if err != nil {
		l.release()
		return nil, err
	}
	return l, nil
}

// lockFile returns the file, locked until every copy of it is closed, or ErrLive when patience runs out.
func lockFile(ctx context.Context, path string, patience time.Duration) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	for start := time.Now(); err == nil; time.Sleep(lockPoll) {
		switch err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); {
		case err == nil:
			return file, nil
		case !errors.Is(err, syscall.EWOULDBLOCK):
		case time.Since(start) > patience:
			err = ErrLive
		default:
			err = context.Cause(ctx)
		}
	}
	_ = file.Close()
	return nil, err
}

func (l *locks) release() {
	// Closing a file releases its lock, even if Close returns an error.
	_ = l.agents.Close()
	_ = l.engine.Close()
}

// Live reports whether a process is driving the run in dir.
func Live(dir string) bool {
	file, err := os.Open(LockPath(dir))
	if err != nil {
		return false
	}
	defer file.Close()
	return errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// Detach starts argv as a new process, which must call Adopt to take over the run. That process inherits the lock,
// so the run never appears to have no engine. Afterwards the caller may only close the run.
func (r *Run) Detach(argv []string) error {
	if backend.InHostSandbox(r.World.Env) && runtime.GOOS == "linux" {
		return errors.New(backend.HostSandboxCause + ", where nothing outlives its command")
	}
	log, err := os.OpenFile(r.Path("engine.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	env := proc.Setenv(r.World.Env, "AGENT_TEAM_HOME="+string(r.World.Home))
	return proc.Detached{Argv: argv, Env: env, Log: log, Keep: r.locks.engine}.Start()
}

// Adopt takes up the run that Detach handed to this process, ready for Drive.
func Adopt(ctx context.Context, world World, dir string) (*Run, error) {
	handed := proc.Kept()
	got, err := handed.Stat()
	want, _ := os.Stat(LockPath(dir))
	if err != nil || !os.SameFile(got, want) {
		return nil, errors.New("this process was not handed the run: use team resume")
	}
	return open(ctx, world, dir, handed)
}

// Read returns the state of the run in dir without taking its lock. If its engine has died, its status is Stopped.
func Read(dir string) (*runstate.Reader, error) {
	reader, err := runstate.Read(dir)
	if err != nil {
		return nil, err
	}
	return reader, Refresh(reader)
}

// Refresh brings a reader from Read up to date.
func Refresh(reader *runstate.Reader) error {
	// The lock is tested before the journal is read. Otherwise an engine that ended normally between the two would
	// seem to have died without recording its end.
	dead := reader.Status.Live() && !Live(reader.Dir)
	if err := reader.Update(); err != nil {
		return err
	}
	if dead && reader.Status.Live() && !Live(reader.Dir) {
		reader.Outcome = died(reader.Start.Run)
	}
	return nil
}

// died returns the outcome to show for a run whose engine was killed before it could record one.
func died(run string) journal.Outcome {
	o := journal.Outcome{Status: journal.Stopped, Reason: "the engine died", Exit: fail.NeedsPerson}
	o.Hints, o.Actions = fail.Split([]fail.Hint{ResumeHint(run)})
	return o
}
