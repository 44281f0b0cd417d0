// Package engine is what every kind of run stands on: its journal and lock, its steps, and its inbox.
// The packages below it add calls to members, worktrees and gates, and delivery.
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
	"slices"
	"strings"
	"sync"
	"time"

	"agent-team/internal/git"
	"agent-team/internal/home"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
	"agent-team/internal/store"
)

// World is what a run needs from the process that drives it.
type World struct {
	Home  home.Dir
	State string // the folder for worktrees, outside every project
	Env   []string
	Tell  func(journal.Event) // optional; gets each new event in order
	// Summarize is optional. It gets the state so far and the Ended event about to be written, and returns its Summary.
	Summarize func(*runstate.State, journal.Event) []byte
	// Report returns the text of REPORT.md.
	Report func(*runstate.State) (string, error)
	// Status returns the JSON that rules.on_finish reads.
	Status func(*runstate.State) ([]byte, error)
}

// Run is a run whose lock this process holds.
type Run struct {
	journal.Start
	Dir      string
	Repo     *git.Repo
	Roster   *roster.Roster
	World    World
	Checkout *Checkout

	locks    *locks // nil in a run that is only viewed
	steering steering
	notices  notices
	closing  []func()

	liveSteps sync.Map // the keys of the steps that are being done

	mu      sync.Mutex
	log     *store.Log
	state   *runstate.State
	replies map[string]chan offer // by request
	broken  error                 // the first failed append; nothing may follow a line that may be torn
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
	r, err := lock(ctx, world, dir, handed)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			r.Close()
		}
	}()
	reader, err := runstate.Read(dir)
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

func lock(ctx context.Context, world World, dir string, handed *os.File) (*Run, error) {
	held, err := takeLocks(ctx, dir, handed)
	if err != nil {
		return nil, err
	}
	log, err := store.OpenLog(journal.Path(dir))
	if err != nil {
		held.release()
		return nil, err
	}
	r := &Run{Dir: dir, World: world, locks: held, log: log, state: runstate.NewState(dir), replies: map[string]chan offer{}}
	r.Checkout = &Checkout{run: r}
	return r, nil
}

// View returns a run that takes no lock and can record nothing, for a command that only uses its worktrees.
func View(ctx context.Context, world World, s *runstate.State) (*Run, error) {
	repo, err := git.Open(ctx, s.Start.Project, world.Env)
	return &Run{Start: s.Start, Dir: s.Dir, Repo: repo, Roster: s.Roster, World: world, state: s}, err
}

// Hold is the file that each process of the run must keep open, so that a resume waits for it. A view has none.
func (r *Run) Hold() *os.File {
	if r.locks == nil {
		return nil
	}
	return r.locks.agents
}

// OnClose has Close call release.
func (r *Run) OnClose(release func()) { r.closing = append(r.closing, release) }

// Close gives up the lock. It is safe to repeat.
func (r *Run) Close() {
	_ = r.log.Close() // what matters was synced as it was appended
	for _, release := range r.closing {
		release()
	}
	r.locks.release()
}

// Append records an event, and returns it with its number.
func (r *Run) Append(e journal.Event) (journal.Event, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.appendLocked(e)
}

// AppendFrom records the event that decide makes of the state, which nothing else changes in between.
func (r *Run) AppendFrom(decide func(*runstate.State) (journal.Event, error)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	e, err := decide(r.state)
	if err == nil {
		_, err = r.appendLocked(e)
	}
	return err
}

func (r *Run) appendLocked(e journal.Event) (journal.Event, error) {
	if r.broken != nil {
		return e, r.broken
	}
	e.Seq, e.Time = r.state.Seq()+1, time.Now().UTC()
	if e.Type == journal.Ended && r.World.Summarize != nil {
		e.Summary = r.World.Summarize(r.state, e)
	}
	err := r.log.Append(e)
	if err == nil && e.Type.Synced() {
		err = r.log.Sync()
	}
	if err != nil {
		r.broken = fmt.Errorf("write the journal: %w", err)
		return e, r.broken
	}
	r.state.Add(e)
	if r.World.Tell != nil {
		r.World.Tell(e)
	}
	return e, nil
}

// Say records a line for people, once for the run however often it is said.
func (r *Run) Say(t journal.Type, job journal.JobID, format string, args ...any) error {
	text := fmt.Sprintf(format, args...)
	return r.AppendOnce(journal.Event{Type: t, Key: fmt.Sprintf("say/%s/%s", job, Digest(text)), Job: job, Text: text})
}

// AppendOnce records the event unless one with its key is on record. Several goroutines may offer the same.
func (r *Run) AppendOnce(e journal.Event) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, recorded := r.state.Finished(e.Key); recorded {
		return nil
	}
	_, err := r.appendLocked(e)
	return err
}

// Finished returns the event with this key, if there is one.
func (r *Run) Finished(key string) (journal.Event, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state.Finished(key)
}

// Look returns what f reads from the run's state. What f returns must not be changed.
func Look[T any](r *Run, f func(*runstate.State) T) T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return f(r.state)
}

// Job returns where a job stands now.
func (r *Run) Job(id journal.JobID) runstate.Job {
	return Look(r, func(s *runstate.State) runstate.Job { return s.Job(id) })
}

// Stale reports whether the run has ended since e, which makes this resume a request to try again.
func (r *Run) Stale(e journal.Event) bool {
	return Look(r, func(s *runstate.State) bool { return s.Stale(e) })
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

// Changed lists the files that differ between two snapshots, deleted ones too.
func (r *Run) Changed(ctx context.Context, from, to git.Snapshot) ([]string, error) {
	if from.Tree == to.Tree {
		return nil, nil
	}
	changes, err := r.Repo.Changes(ctx, from.Commit, to.Commit)
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths, err
}

// Distinct joins lists of commands, without blanks and repeats.
func Distinct(lists ...[]string) []string {
	var all []string
	for _, command := range slices.Concat(lists...) {
		if command = strings.TrimSpace(command); command != "" && !slices.Contains(all, command) {
			all = append(all, command)
		}
	}
	return all
}

// Show tells the live views what a call or a job has turned to.
func (r *Run) Show(a journal.Activity) {
	a.What = sanitize.Line(a.What, 100)
	_, _ = r.Append(journal.Event{Type: journal.Active, Activity: &a}) // a journal that cannot take it fails the next append too
}
