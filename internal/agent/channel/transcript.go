package channel

import (
	"cmp"
	"path/filepath"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/home"
)

// entry is one line of a transcript.
type entry struct {
	Version    int           `json:"version"`
	Time       string        `json:"ts"`
	Channel    string        `json:"channel"`
	Mode       backend.Mode  `json:"mode"`
	Model      string        `json:"model"`
	Dir        string        `json:"cwd"`
	Session    string        `json:"sessionId"`
	Turns      int           `json:"numTurns"`
	IsError    bool          `json:"isError"`
	Class      backend.Class `json:"errorClass,omitempty"`
	USD        *float64      `json:"costUSD"`
	Tokens     backend.Usage `json:"usage"`
	DurationMS int64         `json:"durationMs"`
	Prompt     string        `json:"prompt"`
	Reply      string        `json:"reply"` // or what went wrong
}

// TranscriptPath is the file that has a line for each call on the channel.
func TranscriptPath(h home.Dir, name string) string { return filepath.Join(h.Logs(), name+".jsonl") }

func newEntry(call Call, started time.Time, reply backend.Reply, err error) entry {
	result := backend.NewResult(reply, err)
	tokens := reply.Usage
	tokens.USD = nil
	return entry{
		Version: version, Time: timestamp(started), DurationMS: time.Since(started).Milliseconds(),
		Channel: call.Channel, Mode: call.Mode, Model: cmp.Or(call.Model, reply.Model), Dir: call.Dir,
		Session: reply.Session, Turns: reply.Turns, USD: reply.Usage.USD, Tokens: tokens,
		IsError: result.IsError, Class: result.Class, Prompt: call.Prompt, Reply: result.Result,
	}
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
