package backend

import (
	"errors"
	"time"
)

// Result is the object that a wrapper prints for -j. The keys that Claude Code's own result has are spelt as it spells them.
type Result struct {
	Result    string    `json:"result"` // the reply, or what went wrong
	SessionID string    `json:"session_id"`
	IsError   bool      `json:"is_error"`
	Class     Class     `json:"error_class,omitempty"`
	RetryAt   time.Time `json:"retry_at,omitzero"`
	Channel   string    `json:"channel,omitempty"`
	Model     string    `json:"model,omitempty"`
	Turns     int       `json:"num_turns"`
	USD       *float64  `json:"total_cost_usd"` // of this call alone; null when unknown
	Usage     struct {
		Input  int64 `json:"input_tokens"`
		Cached int64 `json:"cache_read_input_tokens"`
		Output int64 `json:"output_tokens"`
	} `json:"usage"`
}

// NewResult describes what a call returned.
func NewResult(reply Reply, err error) Result {
	r := Result{Result: reply.Text, SessionID: reply.Session, Model: reply.Model, Turns: reply.Turns, USD: reply.Usage.USD}
	r.Usage.Input, r.Usage.Cached, r.Usage.Output = reply.Usage.Input, reply.Usage.Cached, reply.Usage.Output
	if err != nil {
		r.Result, r.IsError, r.Class = err.Error(), true, ClassOf(err)
	}
	if e, ok := errors.AsType[*Error](err); ok {
		r.RetryAt = e.RetryAt
	}
	return r
}

// Reply is the reply that r describes. That of a failure has no text.
func (r Result) Reply() Reply {
	usage := Usage{Input: r.Usage.Input, Cached: r.Usage.Cached, Output: r.Usage.Output, USD: r.USD}
	reply := Reply{Session: r.SessionID, Model: r.Model, Turns: r.Turns, Usage: usage}
	if !r.IsError {
		reply.Text = r.Result
	}
	return reply
}
