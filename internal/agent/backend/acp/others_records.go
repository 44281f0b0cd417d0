package acp

import (
	"bufio"
	"context"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/sanitize"
)

// confirmKimi finds a reply that was cut, and a failure of the model's service.
// Kimi Code ends both turns as usual, with whatever the model had said until then.
func confirmKimi(_ context.Context, e ending) *backend.Error {
	var finish string
	var turn gjson.Result
	for event := range kimiFolder.events(e.env, "sessions/*", e.reply.Session, "agents/main/wire.jsonl") {
		switch {
		case event.Get("time").Int() < e.began.UnixMilli(): // it is of an earlier call
		case event.Get("type").Str == "turn.ended":
			turn = event
		case event.Get("event.type").Str == "step.end":
			finish = event.Get("event.finishReason").Str
		}
	}
	if turn.Get("reason").Str == "failed" {
		said := sanitize.Line(turn.Get("error.message").Str, backend.MaxStderr)
		failure := backend.Errorf(backend.Failed, "kimi: %s", said)
		if turn.Get("error.retryable").Bool() {
			failure.Class = backend.Transient
		}
		classByStatus(failure, int(turn.Get("error.details.statusCode").Int()))
		return failure
	}
	if finish == "max_tokens" || finish == "filtered" {
		return backend.Unfinished("kimi", finish)
	}
	return nil
}

// confirmCopilot finds a reply that was still cut when Copilot CLI had let the model go on twice.
func confirmCopilot(_ context.Context, e ending) *backend.Error {
	var finish string
	for event := range copilotFolder.events(e.env, "session-state", e.reply.Session, "events.jsonl") {
		usage := event.Get("data.usage")
		if usage.Get("interactionType").Str == "conversation-agent" && e.has(event.Get("timestamp")) {
			finish = usage.Get("finishReason").Str
		}
	}
	if finish == "length" || finish == "content_filter" {
		return backend.Unfinished("copilot", finish)
	}
	return nil
}

// confirmQwen finds a reply that was still cut when Qwen Code had tried five times. Its record does not say why
// a response ended, but only a limit gives three long ones in a row the very same length.
func confirmQwen(_ context.Context, e ending) *backend.Error {
	var length, inARow int64
	for event := range qwenFolder.events(e.env, "projects/*/chats", e.reply.Session+".jsonl") {
		response := event.Get("systemPayload.uiEvent")
		tokens := response.Get("output_token_count")
		if !tokens.Exists() || response.Get("subagent_name").Exists() || !e.has(event.Get("timestamp")) {
			continue
		}
		if tokens.Int() != length {
			length, inARow = tokens.Int(), 0
		}
		inARow++
	}
	if inARow >= 3 && length >= shortReply {
		return backend.Unfinished("qwen", "length")
	}
	return nil
}

// has reports whether a record's time, which is rounded down to milliseconds, is of this call and of no earlier one.
func (e ending) has(at gjson.Result) bool { return at.Time().UnixMilli() >= e.began.UnixMilli() }

// events yields the lines of the agent's record whose path in the folder matches the joined patterns.
// It yields nothing where there is none, as another version may keep it elsewhere.
func (f folder) events(env []string, patterns ...string) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		names, _ := fs.Glob(os.DirFS(f.path(env)), path.Join(patterns...)) // a bad pattern matches nothing
		if len(names) == 0 {
			return
		}
		name := filepath.Join(f.path(env), names[0])
		if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() { // opening a pipe would hang
			return
		}
		record, err := os.Open(name)
		if err != nil {
			return
		}
		defer record.Close()
		lines := bufio.NewScanner(record)
		lines.Buffer(nil, backend.MaxEvent)
		for lines.Scan() {
			if !yield(gjson.ParseBytes(lines.Bytes())) {
				return
			}
		}
	}
}
