package engine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"agent-team/internal/journal"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
	"agent-team/internal/secret"
	"agent-team/internal/store"
)

// Journal is a run's record: its events, the state that they add up to, and the documents beside them.
type Journal struct {
	Dir string
	// Secrets are masked in each event and document, and so in every report and view that is built from them.
	Secrets *secret.Known

	tell      func(journal.Event)
	summarize func(*runstate.State, journal.Event) []byte
	report    func(*runstate.State) (string, error)

	// liveSteps holds the keys of the steps that are running now.
	liveSteps sync.Map

	mu    sync.Mutex
	log   *store.Log // nil in a run that is only viewed
	state *runstate.State
	// broken is the error of the first append that failed. It may have left half a line, so nothing more is
	// appended.
	broken error
}

func newJournal(world World, log *store.Log, state *runstate.State) *Journal {
	return &Journal{
		Dir: state.Dir, Secrets: &secret.Known{},
		tell: world.Tell, summarize: world.Summarize, report: world.Report, log: log, state: state,
	}
}

// Append records an event, and returns it with its number.
func (j *Journal) Append(e journal.Event) (journal.Event, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.appendLocked(e)
}

// AppendFrom calls decide with the run's state, and records the event that it returns. No other event can be
// recorded between the two.
func (j *Journal) AppendFrom(decide func(*runstate.State) (journal.Event, error)) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	e, err := decide(j.state)
	if err == nil {
		_, err = j.appendLocked(e)
	}
	return err
}

func (j *Journal) appendLocked(e journal.Event) (journal.Event, error) {
	if j.broken != nil {
		return e, j.broken
	}
	e, err := masked(j.Secrets, e)
	if err != nil {
		return e, fmt.Errorf("mask the secrets of an event: %w", err)
	}
	e.Seq, e.Time = j.state.Seq()+1, time.Now().UTC()
	if e.Type == journal.Ended && j.summarize != nil {
		e.Summary = j.summarize(j.state, e)
	}
	err = j.log.Append(e)
	if err == nil && e.Type.Synced() {
		err = j.log.Sync()
	}
	if err != nil {
		j.broken = fmt.Errorf("write the journal: %w", err)
		return e, j.broken
	}
	j.state.Add(e)
	if j.tell != nil {
		j.tell(e)
	}
	return e, nil
}

// Say records a message for the user. The same message for the same job is recorded only once in a run.
func (j *Journal) Say(t journal.Type, job journal.JobID, format string, args ...any) error {
	text := fmt.Sprintf(format, args...)
	return j.AppendOnce(journal.Event{Type: t, Key: fmt.Sprintf("say/%s/%s", job, Digest(text)), Job: job, Text: text})
}

// AppendOnce records the event unless one with its key is on record. Several goroutines may call it with the same
// event.
func (j *Journal) AppendOnce(e journal.Event) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if _, recorded := j.state.Finished(e.Key); recorded {
		return nil
	}
	_, err := j.appendLocked(e)
	return err
}

// Finished returns the event with this key, if there is one.
func (j *Journal) Finished(key string) (journal.Event, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.state.Finished(key)
}

// Look returns what f reads from the run's state. What f returns must not be changed.
func Look[T any](j *Journal, f func(*runstate.State) T) T {
	j.mu.Lock()
	defer j.mu.Unlock()
	return f(j.state)
}

// Job returns where a job stands now.
func (j *Journal) Job(id journal.JobID) runstate.Job {
	return Look(j, func(s *runstate.State) runstate.Job { return s.Job(id) })
}

// Stale reports whether the run has ended and been resumed since e. If e was a failure, the resume should try
// again.
func (j *Journal) Stale(e journal.Event) bool {
	return Look(j, func(s *runstate.State) bool { return s.Stale(e) })
}

// Path joins elements to the run's folder.
func (j *Journal) Path(elem ...string) string {
	return filepath.Join(append([]string{j.Dir}, elem...)...)
}

// WriteFile saves a document in the run's folder. Each can be made again from the journal, so none is synced.
func (j *Journal) WriteFile(name, text string) error {
	path, text := j.Path(name), j.Secrets.Mask(text)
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

// Show records what a call or a job is doing now, for the progress display and the board.
func (j *Journal) Show(a journal.Activity) {
	a.What = sanitize.Line(j.Secrets.Mask(a.What), 100)
	// The error is ignored, because a journal that cannot be written fails the next append too.
	_, _ = j.Append(journal.Event{Type: journal.Active, Activity: &a})
}

// State returns a copy of the run's state as it is now.
func (j *Journal) State() *runstate.State {
	return Look(j, func(s *runstate.State) *runstate.State { return new(*s) })
}

// RunID is the id of the run.
func (j *Journal) RunID() string { return filepath.Base(j.Dir) }
