// Package channel keeps a named conversation with a backend from one process to the next.
//
// Calls on one channel queue, because a CLI that is resumed twice at once loses a turn.
// A conversation is saved as soon as it has an id, so a call that is cut short keeps it.
// A prompt is sent a second time only when the CLI said that the conversation does not exist.
package channel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/confine"
	"agent-team/internal/home"
	"agent-team/internal/store"
)

// Call is one call on a channel. The channel fills Request.Session. An empty Dir or Model
// means the one that a named channel remembers, else the current directory or the CLI's default.
type Call struct {
	backend.Request
	Channel string
	Default bool         // nobody named the channel, so like a wrapper's default it remembers no directory or model
	New     bool         // start a new conversation
	Fresh   string       // optional; the prompt to send instead if the call turns out to start a conversation
	Notice  func(string) // optional; told what a person would want to know, such as that the channel moved
}

func (c Call) notice(format string, args ...any) {
	if c.Notice != nil {
		c.Notice(fmt.Sprintf(format, args...))
	}
}

// Ask makes the call and logs it, failed or not. A failure is a *backend.Error.
func Ask(ctx context.Context, h home.Dir, b backend.Backend, call Call) (backend.Reply, error) {
	if err := CheckName(call.Channel); err != nil {
		return backend.Reply{}, err
	}
	turn, err := lock(ctx, h, call)
	if err != nil {
		return backend.Reply{}, failure(call, err)
	}
	defer turn.Close()
	// If we are killed, the next call then waits until this one's agent is gone.
	call.Hold = cmp.Or(call.Hold, turn)

	// Opened first, so that a home that cannot be written costs no call.
	transcript, err := store.OpenLog(TranscriptPath(h, call.Channel))
	if err != nil {
		return backend.Reply{}, failure(call, err)
	}
	defer transcript.Close()

	var reply backend.Reply
	started := time.Now()
	state, err := call.load(h, b.Name())
	if err == nil {
		b, err = call.bind(b, &state)
	}
	if err == nil {
		state, err = call.open(state, b.Name())
	}
	if err == nil {
		reply, err = call.send(ctx, h, b, state)
	}
	if err := transcript.Append(newEntry(call, started, reply, err)); err != nil {
		call.notice("the call is missing from the transcript: %v", err)
	}
	return reply, failure(call, err)
}

// load returns the channel's state, if the backend may use it.
func (c *Call) load(h home.Dir, backendName string) (State, error) {
	state, err := Load(h, c.Channel)
	if _, replaceable := errors.AsType[damaged](err); err != nil && (!replaceable || !c.New) {
		return state, err
	}
	if state.Backend != "" && state.Backend != backendName {
		return state, backend.Errorf(backend.Refused, "channel %q belongs to %s, not %s", c.Channel, state.Backend, backendName).
			WithHint("use another channel")
	}
	return state, nil
}

// open completes the call from what the channel remembers, and returns the state to save.
func (c *Call) open(state State, backendName string) (_ State, err error) {
	if !c.Default && c.Channel != DefaultName(backendName) {
		if _, err := os.Stat(state.Dir); c.Dir == "" && state.Dir != "" && err != nil {
			return state, backend.Errorf(backend.Refused, "channel %q works in %s, which is gone", c.Channel, state.Dir).
				WithHint("give it a directory with --cwd")
		}
		c.Dir, c.Model = cmp.Or(c.Dir, state.Dir), cmp.Or(c.Model, state.Model)
	}
	if c.Dir == "" {
		if c.Dir, err = os.Getwd(); err != nil {
			return state, err
		}
	}

	c.Session = state.Session
	if state.Total != nil {
		c.Total = *state.Total
	}
	switch {
	case c.New || c.Session == "":
		c.startAfresh()
	case state.Dir != "" && state.Dir != c.Dir && !home.Same(state.Dir, c.Dir):
		c.notice("channel %q moved from %s to %s, so this is a new conversation", c.Channel, state.Dir, c.Dir)
		c.startAfresh()
	case state.Mode == backend.Worker && c.Mode == backend.Consult:
		c.notice("channel %q was last a worker; without --work this call is read-only", c.Channel)
	}
	state.Backend, state.Dir, state.Mode, state.Model = backendName, c.Dir, c.Mode, c.Model
	state.LastUsed = timestamp(time.Now())
	return state, nil
}

func (c *Call) startAfresh() {
	c.Session, c.Total, c.Prompt = "", backend.Usage{}, cmp.Or(c.Fresh, c.Prompt)
}

// send asks the backend, and saves the state while the agent works.
func (c *Call) send(ctx context.Context, h home.Dir, b backend.Backend, state State) (backend.Reply, error) {
	saver := saver{home: h, state: state}
	onSession := c.OnSession
	c.OnSession = func(id string) {
		saver.save(id, c.Total)
		if onSession != nil {
			onSession(id)
		}
	}
	saver.save(c.Session, c.Total)
	c.tellOfSetup(b)
	reply, err := b.Ask(ctx, c.Request)
	if backend.ClassOf(err) == backend.NoSession && c.Session != "" {
		c.notice("%s no longer has the conversation of channel %q, so this is a new one", b.Name(), c.Channel)
		c.startAfresh()
		reply, err = b.Ask(ctx, c.Request)
	}
	saver.save(reply.Session, cmp.Or(reply.Total, c.Total))
	if err := saver.wait(); err != nil {
		c.notice("channel %q could not be saved, and may not remember this call: %v", c.Channel, err)
	}
	return reply, c.Explain(err)
}

// tellOfSetup gives the warnings that a run gives: who pays, and what becomes of the CLI's own sandbox.
// A caller that is confined already made no choice about that sandbox, and is not told of it.
func (c *Call) tellOfSetup(b backend.Backend) {
	if c.Notice == nil {
		return
	}
	for _, note := range backend.Notes(b, c.Request) {
		switch {
		case note.Topic == backend.Billing:
			c.notice("%s; %s", note.Text, note.Fix)
		case !confine.Inside(c.Env):
			c.notice("%s", note.Text)
		}
	}
}

// failure makes any error a *backend.Error.
func failure(call Call, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*backend.Error](err); ok {
		return e
	}
	return backend.Errorf(backend.Failed, "channel %q: %v", call.Channel, err)
}
