package acp

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"time"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

// shortReply is a number of tokens that is below every model's limit on output.
const shortReply = 500

// confirmOpenCode finds a reply that was cut by the limit on output, or by a full window. Reading the record starts
// OpenCode again, which is spared where the tokens of the last request show that it was far from both.
func confirmOpenCode(ctx context.Context, e ending) *backend.Error {
	used := e.reply.Usage
	if used.Output > 0 && used.Output < shortReply && used.Tokens() < e.window/2 {
		return nil
	}
	last := lastOpenCodeMessage(ctx, e.command, e.reply.Session)
	switch reason := last.Get("finish").Str; {
	case reason == "length" || reason == "content-filter":
		return backend.Unfinished("opencode", reason)
	case !last.Exists() && used.Output >= shortReply:
		return backend.Errorf(backend.Failed, "opencode's reply may be cut, and its export cannot be read").
			WithHint("install the version of OpenCode that docs/models.md names")
	}
	return nil
}

// explainOpenCode classes a failure of the model service. The protocol's error is the same for
// every HTTP status, so that is read from OpenCode's record of the conversation.
func explainOpenCode(ctx context.Context, in incident, failure *backend.Error) {
	var recorded gjson.Result
	name := in.refusal.data.Get("errorName").Str
	if name == "APIError" {
		recorded = lastOpenCodeMessage(ctx, in.command, in.session).Get("error.data")
	}
	switch status := recorded.Get("statusCode").Int(); {
	case status == 401 || status == 402 || failure.Class == backend.LoggedOut:
		failure.Class = backend.LoggedOut
		failure.Hint = "check the provider's key and credit, or log in with: opencode auth login"
	case name == "ContextOverflowError":
		failure.TooLong()
	case status == 429:
		failure.Throttle()
		if seconds := recorded.Get("responseHeaders.retry-after").Int(); seconds > 0 {
			failure.RetryAt = time.Now().Add(time.Duration(seconds) * time.Second)
		}
	case status >= 500 || recorded.Get("isRetryable").Bool():
		failure.Class = backend.Transient
	}
}

// lastOpenCodeMessage returns what OpenCode has on record about the conversation's last message, or nothing.
// command is what started it.
func lastOpenCodeMessage(ctx context.Context, command proc.Command, session string) (info gjson.Result) {
	// A file, since the export holds the whole conversation.
	export, err := os.CreateTemp("", "agent-team-*")
	if err != nil {
		return info
	}
	defer export.Close()
	_ = os.Remove(export.Name())
	command.Argv, command.Stdout, command.Timeout = []string{command.Argv[0], "export", session}, export, time.Minute
	if _, err := command.Run(ctx); err != nil {
		return info
	}
	_, _ = export.Seek(0, io.SeekStart)

	// The export is {"info": …, "messages": […]}, and is read one message at a time.
	decoder := json.NewDecoder(export)
	var value json.RawMessage
	_, _ = decoder.Token()
	for key, err := decoder.Token(); key != "messages"; key, err = decoder.Token() {
		if err != nil || decoder.Decode(&value) != nil {
			return info
		}
	}
	_, _ = decoder.Token()
	for decoder.More() {
		if decoder.Decode(&value) != nil {
			return gjson.Result{} // the export is cut, so its last message is not the conversation's
		}
		info = gjson.GetBytes(value, "info")
	}
	return info
}
