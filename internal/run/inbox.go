package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/store"
)

// Message is what another command asks of a live engine, which alone may append to the journal.
type Message struct {
	Version int         `json:"version"`
	Kind    MessageKind `json:"kind"`
}

// MessageKind says what is asked.
type MessageKind string

// Stop ends the run's calls and leaves it resumable.
const Stop MessageKind = "stop"

// receipt is the engine's answer to a message.
type receipt struct {
	Refusal string   `json:"refusal,omitempty"`
	Hints   []string `json:"hints,omitempty"`
}

// ErrNotLive says that no engine took the message, and that none will.
var ErrNotLive = errors.New("the run's engine is not running")

var errStopped = &Halt{Status: journal.Stopped, Reason: "stopped on request"}

const inboxPoll = 25 * time.Millisecond

// Send leaves a message for the engine of the run in dir, and waits until it is carried out or refused.
func Send(ctx context.Context, dir string, m Message) error {
	if !Live(dir) {
		return ErrNotLive
	}
	m.Version = journal.Version
	path := filepath.Join(dir, "inbox", fmt.Sprintf("%d-%d.json", time.Now().UnixNano(), os.Getpid()))
	if err := store.WriteJSON(path, m); err != nil {
		return err
	}
	defer os.Remove(path) // unanswered, it must not surprise a later engine
	defer os.Remove(path + ".receipt")
	for ; ctx.Err() == nil; time.Sleep(lockPoll) {
		live := Live(dir)
		var answer receipt
		if data, err := os.ReadFile(path + ".receipt"); err == nil && json.Unmarshal(data, &answer) == nil {
			if answer.Refusal == "" {
				return nil
			}
			return &fail.Error{Err: errors.New(answer.Refusal), Code: fail.WrongCall, Hints: answer.Hints}
		}
		if !live {
			return ErrNotLive
		}
	}
	return ctx.Err()
}

func (r *Run) serveInbox(ctx context.Context, stop context.CancelCauseFunc) {
	tick := time.NewTicker(inboxPoll)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		entries, _ := os.ReadDir(r.Path("inbox")) // there is none until the first message
		for _, entry := range entries {
			if path := r.Path("inbox", entry.Name()); filepath.Ext(path) == ".json" {
				r.take(path, stop)
			}
		}
	}
}

// take carries out one message. Removing it comes first, so that it is carried out once at most.
func (r *Run) take(path string, stop context.CancelCauseFunc) {
	var m Message
	data, err := os.ReadFile(path)
	if err != nil || os.Remove(path) != nil {
		return
	}
	if err = json.Unmarshal(data, &m); err == nil {
		err = r.handle(m, stop)
	}
	var answer receipt
	if err != nil {
		answer = receipt{Refusal: err.Error(), Hints: fail.Hints(err)}
	}
	if data, err := json.Marshal(answer); err == nil {
		_ = os.WriteFile(path+".receipt", data, 0o600) // without it the sender waits for the run's end
	}
}

func (r *Run) handle(m Message, stop context.CancelCauseFunc) error {
	if m.Kind != Stop {
		return fmt.Errorf("the running engine does not know the message %q", m.Kind)
	}
	stop(errStopped)
	return nil
}
