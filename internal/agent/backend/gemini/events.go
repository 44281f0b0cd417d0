package gemini

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
)

// linger leaves the CLI time to write its telemetry, which it does as it exits, on a busy machine too.
const linger = 30 * time.Second

// reader follows the stream-json events of one call.
type reader struct {
	resumed  bool
	finishes finishLog
	allowed  []string // the only tools that may run; nil for a worker

	began     bool
	text      strings.Builder   // what the model has said since its last tool use
	forbidden map[string]string // the tool of each call, by id, that the policy has yet to refuse
	breach    string            // the tool that ran although the policy forbids it
	problem   string            // the latest error event
	looped    bool              // the CLI has stopped a model that repeated itself
	result    gjson.Result
	reply     backend.Reply // as it stood at the result

	abandoned *backend.Error // why giveUp ended the call; the only field that it touches
}

func (r *reader) Event(line []byte, p *backend.Progress) {
	// Tool results and the echoed prompt are most of the bytes, so only single fields are copied.
	get := func(path string) gjson.Result { return gjson.GetBytes(line, path) }
	if r.breach != "" || !gjson.ValidBytes(line) {
		return
	}
	switch get("type").Str {
	case "init":
		r.began, p.Session, p.Model, p.Turns = true, cmp.Or(get("session_id").Str, p.Session), get("model").Str, 1
	case "message":
		// Once over the limit the reply has failed, and need not grow.
		if get("role").Str == "assistant" && r.text.Len() <= backend.MaxReply {
			r.text.WriteString(get("content").Str)
		}
	case "tool_use":
		r.toolUse(get("tool_name").Str, get("tool_id").Str, get("parameters"), p)
	case "tool_result":
		id := get("tool_id").Str
		if tool, ok := r.forbidden[id]; ok && get("status").Str == "success" {
			r.breach = tool
			p.Stop()
		}
		delete(r.forbidden, id)
	case "error":
		if get("severity").Str == "error" {
			r.problem = get("message").Str
		}
		r.looped = r.looped || strings.HasPrefix(get("message").Str, "Loop detected")
	case "result":
		r.result, p.Settled, p.Text = gjson.ParseBytes(line), true, r.text.String()
		count(r.result.Get("stats"), p)
		r.reply, p.Linger = p.Reply, linger
	}
}

func (r *reader) toolUse(tool, id string, parameters gjson.Result, p *backend.Progress) {
	r.text.Reset()
	if r.allowed != nil && !slices.Contains(r.allowed, tool) {
		if r.forbidden == nil {
			r.forbidden = map[string]string{}
		}
		r.forbidden[id] = tool
	}
	subject := parameters.Get("[file_path,command,pattern,query,dir_path].0").Str
	p.Activity = append(p.Activity, strings.TrimSpace(tool+" "+subject))
	p.Turns++
}

// count takes the call's tokens. The CLI reports no cost.
func count(stats gjson.Result, p *backend.Progress) {
	input, cached := stats.Get("input_tokens").Int(), stats.Get("cached").Int()
	// Thinking is paid for as output, and shows only in the total.
	output := max(stats.Get("output_tokens").Int(), stats.Get("total_tokens").Int()-input)
	p.Usage = backend.Usage{Input: input - cached, Cached: cached, Output: output}

	// The first event may say only "auto", and the router is a model too.
	var most int64
	for model, used := range stats.Get("models").ForEach {
		if tokens := used.Get("total_tokens").Int(); tokens > most {
			most, p.Model = tokens, model.Str
		}
	}
}
