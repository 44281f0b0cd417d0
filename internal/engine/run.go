// Package engine is what every kind of run shares: the journal and its lock, calls
// to members, gates, worktrees, and the way a result reaches the user's files.
//
// One rule makes a resume equal to an unbroken run. Whatever costs money or
// changes something is a step of a Scope, and control flow depends only on what
// steps return. Briefs and choices may read the current state, because a step
// that is answered from the journal makes neither.
package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"agent-team/internal/git"
	"agent-team/internal/home"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/store"
)

// World is what a run needs from the process that drives it.
type World struct {
	Home  home.Dir
	State string // the folder for worktrees, outside every project
	Env   []string
	Tell  func(journal.Event) // optional; gets each new event in order
}

// Run is a run whose lock this process holds.
type Run struct {
	journal.Start
	Dir    string
	Repo   *git.Repo
	Roster *roster.Roster

	world    World
	locks    *locks
	steering steering
	watch    watch
	bench    *bench
	notices  notices
	survey   survey
	turns    *turns
	ports    ports
	ahead    *Ahead // nil where worktrees are made only when needed

	mu     sync.Mutex
	log    *store.Log
	state  *journal.State
	desks  map[string]chan offer // by request
	broken error                 // the first failed append; nothing may follow a line that may be torn
}

// Open takes up the run in dir. It fails with ErrLive while another process drives it.
func Open(ctx context.Context, world World, dir string) (*Run, error) {
	return open(ctx, world, dir, nil)
}

func open(ctx context.Context, world World, dir string, handed *os.File) (_ *Run, err error) {
	start, err := journal.ReadStart(dir)
	if err != nil {
		return nil, err
	}
	r, err := lock(ctx, world, start.Project, dir, handed)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			r.Close()
		}
	}()
	reader, err := journal.Read(dir)
	if err != nil {
		return nil, err
	}
	if reader.Status.Live() && handed == nil { // yet its lock was free
		reader.Outcome = died(start.Run)
	}
	r.Start, r.state, r.Roster = reader.Start, reader.State, reader.Roster
	if r.Repo, err = git.Open(ctx, start.Project, world.Env); err != nil {
		return nil, fmt.Errorf("open the project of run %s: %w", start.Run, err)
	}
	return r, nil
}

func lock(ctx context.Context, world World, project, dir string, handed *os.File) (*Run, error) {
	held, err := takeLocks(ctx, dir, handed)
	if err != nil {
		return nil, err
	}
	log, err := store.OpenLog(journal.Path(dir))
	if err != nil {
		held.release()
		return nil, err
	}
	return &Run{
		Dir: dir, world: world, locks: held, log: log, state: journal.NewState(dir), desks: map[string]chan offer{},
		turns: newTurns(world.State, project),
	}, nil
}

// Close gives up the lock. It is safe to repeat.
func (r *Run) Close() {
	_ = r.log.Close() // what matters was synced as it was appended
	r.ports.release()
	r.locks.release()
}

// Append records an event, and returns it with its number.
func (r *Run) Append(e journal.Event) (journal.Event, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.appendLocked(e)
}

func (r *Run) appendLocked(e journal.Event) (journal.Event, error) {
	if r.broken != nil {
		return e, r.broken
	}
	e.Seq, e.Time = r.state.Seq()+1, time.Now().UTC()
	err := r.log.Append(e)
	if err == nil && costly(e.Type) {
		err = r.log.Sync()
	}
	if err != nil {
		r.broken = fmt.Errorf("write the journal: %w", err)
		return e, r.broken
	}
	r.state.Add(e)
	if r.world.Tell != nil {
		r.world.Tell(e)
	}
	return e, nil
}

// costly reports whether losing the event to a power cut would cost money or
// leave the user's files unexplained. The others are made again on resume.
func costly(t journal.Type) bool {
	switch t {
	case journal.Staffed, journal.CallFinished, journal.Answered, journal.Told, journal.Replanned, journal.Reopened, journal.Overruled,
		journal.Delivering, journal.Delivered, journal.Ended:
		return true
	default:
		return false
	}
}

// Say records a line for people, once for the run however often it is said.
func (r *Run) Say(t journal.Type, job journal.JobID, format string, args ...any) error {
	text := fmt.Sprintf(format, args...)
	return r.appendOnce(journal.Event{Type: t, Key: fmt.Sprintf("say/%s/%s", job, digest(text)), Job: job, Text: text})
}

// appendOnce records the event unless one with its key is on record. Several goroutines may offer the same.
func (r *Run) appendOnce(e journal.Event) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, recorded := r.state.Finished(e.Key); recorded {
		return nil
	}
	_, err := r.appendLocked(e)
	return err
}

func (r *Run) finished(key string) (journal.Event, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state.Finished(key)
}

// Look returns what f reads from the run's state. What f returns must not be changed.
func Look[T any](r *Run, f func(*journal.State) T) T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return f(r.state)
}

// Job returns where a job stands now.
func (r *Run) Job(id journal.JobID) journal.Job {
	return Look(r, func(s *journal.State) journal.Job { return s.Job(id) })
}

// Stale reports whether the run has ended since e, which makes this resume a request to try again.
func (r *Run) Stale(e journal.Event) bool {
	return Look(r, func(s *journal.State) bool { return s.Stale(e) })
}

// Path joins elements to the run's folder.
func (r *Run) Path(elem ...string) string {
	return filepath.Join(append([]string{r.Dir}, elem...)...)
}

// WriteFile saves a document in the run's folder. Each can be made again from the journal, so none is synced.
func (r *Run) WriteFile(name, text string) error {
	path := r.Path(name)
	if err := store.MakeDir(filepath.Dir(path)); err != nil {
		return err
	}
	if old, err := os.ReadFile(path); err == nil && string(old) == text {
		return nil
	} else if !errors.Is(err, os.ErrNotExist) {
		return store.Write(path, []byte(text))
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

// Keep makes the snapshot safe under the run's ref of that name.
func (r *Run) Keep(ctx context.Context, name string, snapshot git.Snapshot) error {
	return r.Repo.SetRef(ctx, r.Ref(name), snapshot.Commit)
}
