package acp

import (
	"context"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
)

// turn is one call: one start of the agent, and one prompt.
type turn struct {
	req       backend.Request
	name      string // of the agent's program
	profile   profile
	restraint restraint
	conn      conn
	end       func() // ends the agent, and with it any wait for its answer

	prompted atomic.Bool // the prompt is sent, and reply.Session is final
	reply    backend.Reply
	message  message
	window   int64 // how many tokens the model can hold, if the agent has said so
	finished bool  // the agent says that the model has ended its turn
}

// take holds the whole conversation with the agent.
func (t *turn) take(ctx context.Context) error {
	s, err := t.open()
	if err == nil {
		err = t.configure(&s)
	}
	if err != nil {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if t.reply.Session = s.id; s.id != t.req.Session && t.req.OnSession != nil {
		t.req.OnSession(s.id)
	}
	t.prompted.Store(true)
	result, err := t.conn.call("session/prompt", object{"sessionId": s.id, "prompt": []object{{"type": "text", "text": asText(t.req.Prompt)}}})
	if err != nil {
		return err
	}
	t.count(result)
	if reason := result.Get("stopReason").Str; reason != "end_turn" {
		return backend.Unfinished(t.name, strconv.Quote(reason))
	}
	t.finished = true
	t.reply.Text, err = t.message.final(t.name)
	return err
}

// cancel asks the agent to stop, and reports whether there was a turn to stop. It is safe beside take.
func (t *turn) cancel() bool {
	if !t.prompted.Load() {
		return false
	}
	t.conn.write(object{"method": "session/cancel", "params": object{"sessionId": t.reply.Session}})
	return true
}

// asText keeps a prompt from being run as a slash command. Agents trim real spaces before they look, so this one has no width.
func asText(prompt string) string {
	if strings.HasPrefix(strings.TrimLeftFunc(prompt, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }), "/") {
		return "\u200b" + prompt
	}
	return prompt
}

// count takes the tokens from the prompt's result, if it has them.
func (t *turn) count(result gjson.Result) {
	t.reply.Turns = 1
	usage := tokensIn(result.Get("_meta.usage")) // Grok's
	if standard := result.Get("usage"); standard.Exists() {
		usage = tokensIn(standard)
		usage.Input = standard.Get("inputTokens").Int() + standard.Get("cachedWriteTokens").Int()
	}
	if usage.Tokens() > 0 {
		usage.USD = t.reply.Usage.USD
		t.reply.Usage = usage
	}
}

// tokensIn reads a count that has the cached tokens among the input.
func tokensIn(count gjson.Result) backend.Usage {
	cached := count.Get("cachedReadTokens").Int()
	return backend.Usage{
		Input:  max(count.Get("inputTokens").Int()+count.Get("cachedWriteTokens").Int()-cached, 0),
		Cached: cached,
		Output: count.Get("outputTokens").Int() + count.Get("thoughtTokens").Int(),
	}
}

// serve implements conn.serve.
func (t *turn) serve(method string, event []byte) object {
	switch {
	case method == "session/request_permission":
		return object{"outcome": t.decide(gjson.GetBytes(event, "params.options"))}
	// What comes before the prompt is the replay of earlier turns, and another session is a subagent's.
	case method == "session/update" && t.prompted.Load() && gjson.GetBytes(event, "params.sessionId").Str == t.reply.Session:
		t.update(event)
	}
	return nil
}

func (t *turn) update(event []byte) {
	field := func(path string) gjson.Result { return gjson.GetBytes(event, "params.update."+path) }
	switch field("sessionUpdate").Str {
	case "agent_message_chunk":
		chunk, whose := field("content.text").Str, ofTheModel
		if t.profile.voice != nil {
			whose = t.profile.voice(chunk)
		}
		t.message.take(chunk, whose)
		t.reply.Usage = t.reply.Usage.Add(tokensIn(field("_meta.usage"))) // Qwen Code's, for each request
	case "tool_call":
		t.message.end()
		if t.req.OnActivity != nil {
			t.req.OnActivity(field("title").Str)
		}
	case "tool_call_update":
		if field("status").Str == "failed" {
			t.message.retract()
		}
	case "usage_update":
		t.window = field("size").Int()
		// The cost is the whole conversation's, and 0 for a model whose price the agent does not know.
		if total := field("cost.amount").Float(); total > 0 && field("cost.currency").Str == "USD" {
			own := total
			if before := t.req.Total.USD; before != nil && *before <= total { // else the agent counts afresh at each start
				own -= *before
			}
			t.reply.Total.USD, t.reply.Usage.USD = &total, &own
		}
	}
}

// decide answers a request for permission by the options' kinds, since their ids differ between agents.
// A standing answer is never given: an agent may keep it for other calls.
func (t *turn) decide(options gjson.Result) object {
	if id := options.Get(`#(kind=="allow_once").optionId`); t.req.Mode == backend.Worker && id.Exists() {
		return object{"outcome": "selected", "optionId": id.Str}
	}
	t.message.end()
	t.message.retract()
	if id := options.Get(`#(kind=="reject_once").optionId`); id.Exists() {
		return object{"outcome": "selected", "optionId": id.Str}
	}
	return object{"outcome": "cancelled"}
}
