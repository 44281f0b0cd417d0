// Package backend is the one small interface between agent-team and a model.
//
// A backend makes one call and reports how it ended. It classes a failure from
// exit codes and structured events, never from the words of a reply.
package backend

import (
	"context"
	"encoding/json"
	"os"
	"time"

	"agent-team/internal/confine"
)

// Backend reaches one kind of agent.
type Backend interface {
	// Name is the backend's short name, such as "claude".
	Name() string
	// Ask makes one call. A failure is an *Error, and the Reply still holds
	// whatever is known: the conversation, its usage and its cost.
	Ask(ctx context.Context, req Request) (Reply, error)
	// Check reports, without a model call, an *Error of class NotInstalled or LoggedOut.
	Check(ctx context.Context, env []string) error
}

// Limits on one call, in bytes. Beyond them a call fails; nothing is cut.
const (
	MaxPrompt = 4 << 20
	MaxReply  = 8 << 20
)

// MaxChars is how many characters b takes in one prompt, or 0 when MaxPrompt is its only limit.
func MaxChars(b Backend) int {
	if limited, ok := b.(interface{ MaxChars() int }); ok {
		return limited.MaxChars()
	}
	return 0
}

// Mode is what a call may do.
type Mode string

// The modes.
const (
	Consult Mode = "consult" // read only
	Worker  Mode = "worker"  // may edit files and run commands in its directory
)

// Request is one call.
type Request struct {
	Prompt  string // only ever text, with attachments already in it
	Dir     string // absolute
	Mode    Mode
	Model   string          // "" for the CLI's default
	Effort  string          // how hard the model thinks, in the CLI's own word; "" for its default
	Session string          // the conversation to go on with; "" starts one
	Schema  json.RawMessage // asks for structured output where the CLI has it; the caller validates regardless
	Web     bool            // offer web search and web fetch
	Env     []string        // the agent's whole environment
	Timeout time.Duration   // 0 for none
	Hold    *os.File        // optional; stays open until the agent's last process is gone, even if the caller is killed

	Endpoint *Endpoint // optional

	CommandTimeout time.Duration // optional; see CommandLimit

	Confine *confine.Policy // optional; where the agent may write, besides its own files and a worker's directory
	NoWork  confine.NoWork  // where a worker is refused
	Given   []string        // the variables that the owner set for this member, which Confine does not withhold
	Shield  Shield          // set by WithAccess

	Total Usage // the latest Reply.Total of the conversation

	// WorkEnv is optional. It fits Env to the directory, after the agent's program has been found: see Located.
	WorkEnv func(env []string) []string
	ownEnv  []string // Env before WorkEnv

	OnSession  func(id string)   // optional; called as soon as the conversation has an id
	OnActivity func(what string) // optional; called with each tool use, such as "Read main.go"
}

// Reply is what a call gave and what that call alone cost.
type Reply struct {
	Text    string
	Session string
	Model   string
	Turns   int
	Usage   Usage
	Total   Usage // of the whole conversation; set only by a backend that needs it to tell the next call's share
}

// Usage is what calls consumed.
type Usage struct {
	Input  int64    `json:"input_tokens,omitempty"` // not counting Cached
	Cached int64    `json:"cached_tokens,omitempty"`
	Output int64    `json:"output_tokens,omitempty"`
	USD    *float64 `json:"usd,omitempty"` // nil when unknown

	// Subscription says that the login is a flat-rate plan, so that USD is what the API would have charged.
	Subscription bool `json:"subscription,omitempty"`
}

// Tokens is all of them.
func (u Usage) Tokens() int64 { return u.Input + u.Cached + u.Output }

// Add returns the sum. Its USD is that of the calls whose cost is known.
func (u Usage) Add(v Usage) Usage {
	u.Input, u.Cached, u.Output, u.Subscription = u.Input+v.Input, u.Cached+v.Cached, u.Output+v.Output, u.Subscription || v.Subscription
	if u.USD == nil {
		u.USD = v.USD
	} else if v.USD != nil {
		u.USD = new(*u.USD + *v.USD)
	}
	return u
}
