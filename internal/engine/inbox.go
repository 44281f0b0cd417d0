package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/store"
)

// Message is a request from another team command to the running engine. Only the engine may append to the journal.
type Message struct {
	Version int         `json:"version"`
	Kind    MessageKind `json:"kind"`
	Request string      `json:"request,omitempty"`
	Text    string      `json:"text,omitempty"`
	Subtask string      `json:"subtask,omitempty"`
	Member  string      `json:"member,omitempty"`
	Mine    bool        `json:"mine,omitempty"`
	Decline bool        `json:"decline,omitempty"`
	Note    string      `json:"note,omitempty"` // for every member, and only if the reply is taken

	// Limits, if set, become the run's new limits, provided that the Steerer accepts the message.
	Limits journal.Limits `json:"limits,omitzero"`
}

// MessageKind says what is asked.
type MessageKind string

// Every run handles these kinds of message itself. It passes any other kind to its Steerer.
const (
	Stop  MessageKind = "stop"  // end the run's calls, and leave it resumable
	Reply MessageKind = "reply" // answer Request with Text, or Decline it
)

// receipt is the engine's answer to a message.
type receipt struct {
	Refusal string        `json:"refusal,omitempty"`
	Hints   []string      `json:"hints,omitempty"`
	Actions []fail.Action `json:"actions,omitempty"`
}

// ErrNotLive says that no engine took the message, and that none will.
var ErrNotLive = errors.New("the run's engine is not running")

var errStopped error = stopRequest{}

// stopRequest is the error of a run that the user has stopped. Every goroutine of the run gets this same value and
// may add hints to its Halt, so errors.As gives each caller a new *Halt.
type stopRequest struct{}

func (stopRequest) Error() string { return "stopped on request" }

func (s stopRequest) As(target any) bool {
	halt, ok := target.(**Halt)
	if ok {
		*halt = &Halt{Status: journal.Stopped, Reason: s.Error()}
	}
	return ok
}

const inboxPoll = 70 * time.Millisecond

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
	// A message that this engine never read is removed, so that a later engine does not act on it.
	defer os.Remove(path)
	defer os.Remove(path + ".receipt")
	for ; ctx.Err() == nil; time.Sleep(lockPoll) {
		live := Live(dir)
		var answer receipt
		if data, err := os.ReadFile(path + ".receipt"); err == nil && json.Unmarshal(data, &answer) == nil {
			if answer.Refusal == "" {
				return nil
			}
			return fail.Usage("%s", answer.Refusal).With(fail.Join(answer.Hints, answer.Actions)...)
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
	var taking sync.WaitGroup
	defer taking.Wait()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		// The folder does not exist until the first message is sent.
		entries, _ := os.ReadDir(r.Path("inbox"))
		for _, entry := range entries {
			path := r.Path("inbox", entry.Name())
			if filepath.Ext(path) != ".json" {
				continue
			}
			// The file is removed before the message is carried out, so that this happens at most once.
			if data, err := os.ReadFile(path); err == nil && os.Remove(path) == nil {
				taking.Go(func() { r.take(ctx, path, data, stop) })
			}
		}
	}
}

// take carries out one message, and leaves its receipt.
func (r *Run) take(ctx context.Context, path string, data []byte, stop context.CancelCauseFunc) {
	var m Message
	err := json.Unmarshal(data, &m)
	// The sender is a newer release, because team was upgraded while this engine ran.
	if m.Version > journal.Version {
		err = fail.Usage("the message has format %d, and the run's engine reads up to %d", m.Version, journal.Version).
			Hint("interrupt the engine, and go on with: team resume %s", r.Run)
	} else if err == nil {
		err = r.handle(ctx, m, stop)
	}
	if errors.Is(err, ErrNotLive) {
		// The run is ending, so no receipt is written. The sender notices that the engine has gone.
		return
	}
	var answer receipt
	if err != nil {
		answer.Refusal = err.Error()
		answer.Hints, answer.Actions = fail.Split(fail.HintsOf(err))
	}
	if data, err := json.Marshal(answer); err == nil {
		// If the receipt cannot be written, the sender waits until the run ends.
		_ = os.WriteFile(path+".receipt", data, 0o600)
	}
}

func (r *Run) handle(ctx context.Context, m Message, stop context.CancelCauseFunc) error {
	switch m.Kind {
	case Stop:
		stop(errStopped)
		return nil
	case Reply:
		return r.Requests.answer(ctx, m)
	default:
		return r.steer(ctx, m)
	}
}
