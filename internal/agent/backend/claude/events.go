package claude

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
)

// reader follows the stream-json events of one call.
type reader struct {
	resumed    bool
	structured bool // a schema was given
	account    account
	foreign    bool // the model is an endpoint's, which the CLI prices as one of its own

	dir      string
	answer   answer
	attempt  string       // the model's latest try at the schema, in a tool call or in its text
	apiError string       // the CLI's class for the latest message, if it made that up to report a failure
	limit    gjson.Result // the latest limit that rejected a request
	failed   gjson.Result // the latest result, if it was an error
}

func (r *reader) Event(line []byte, p *backend.Progress) {
	// Tool results are most of the bytes and tell us nothing, so they are not copied.
	kind := gjson.GetBytes(line, "type").Str
	if kind == "user" && !gjson.GetBytes(line, "isSynthetic").Bool() || kind == "" || !gjson.ValidBytes(line) {
		return
	}
	switch event := gjson.ParseBytes(line); kind {
	case "system":
		if event.Get("subtype").Str == "init" {
			p.Session, p.Model = cmp.Or(event.Get("session_id").Str, p.Session), event.Get("model").Str
			p.Usage.Subscription = event.Get("apiKeySource").Str == "none" && !r.account.metered() && !r.foreign
			r.dir, p.Settled = event.Get("cwd").Str, false
		}
	case "user":
		r.answer.prompted(event.Get("message.content").Raw)
	case "assistant":
		r.message(event, p)
	case "rate_limit_event":
		if info := event.Get("rate_limit_info"); info.Get("status").Str == "rejected" {
			r.limit = info
		}
	case "result":
		r.result(event, p)
	}
}

func (r *reader) message(event gjson.Result, p *backend.Progress) {
	p.Settled, r.apiError = false, event.Get("error").Str
	if r.apiError != "" {
		return
	}
	if model := event.Get("message.model").Str; model != "" && model != "<synthetic>" {
		p.Model = model // a fallback or a gateway may have put another in the place of the one that was asked for
	}
	for _, block := range event.Get("message.content").Array() {
		switch name := block.Get("name").Str; {
		case name == "StructuredOutput":
			r.attempt = block.Get("input").Raw
		case name != "":
			r.answer.usedTool()
			p.Activity = append(p.Activity, r.describe(name, block.Get("input")))
		case block.Get("type").Str == "text":
			r.answer.add(event.Get("message.id").Str, block.Get("text").Str)
			if passage := r.answer.passage(); strings.Contains(passage, "{") {
				r.attempt = passage
			}
		}
	}
}

// describe puts a tool use in a few words, such as "Read main.go".
func (r *reader) describe(tool string, input gjson.Result) string {
	for _, key := range []string{"file_path", "command", "pattern", "query", "url"} {
		if subject := input.Get(key).Str; subject != "" {
			if name, err := filepath.Rel(r.dir, subject); key == "file_path" && err == nil && filepath.IsLocal(name) {
				subject = name
			}
			return tool + " " + subject
		}
	}
	return tool
}

// result takes the end of a turn. A call can have several, and each adds to the reply.
func (r *reader) result(event gjson.Result, p *backend.Progress) {
	r.count(event, p)
	r.failed, p.Settled = gjson.Result{}, true
	text, object := r.answer.finish(event.Get("result").Str), event.Get("structured_output")
	switch {
	case event.Get("subtype").Str == "error_max_structured_output_retries" && r.attempt != "":
		p.Text, p.WantExit = r.attempt, 1 // the caller validates it, and can tell the model more than the schema did
	case event.Get("is_error").Bool(): // the subtype is "success" even then
		r.failed = event
		return
	case r.structured && object.IsObject():
		p.Text = object.Raw
	case r.structured: // the last text answers the CLI's reminder to use the tool, so an earlier one may be the real answer
		p.Text = cmp.Or(r.attempt, text)
	case p.Text != "" && text != "":
		p.Text += "\n\n" + text
	default:
		p.Text += text
	}
	p.Session = cmp.Or(event.Get("session_id").Str, p.Session)
}

// count adds what a turn consumed.
func (r *reader) count(event gjson.Result, p *backend.Progress) {
	usage := event.Get("usage")
	p.Turns += int(event.Get("num_turns").Int())
	p.Usage.Input += usage.Get("input_tokens").Int() + usage.Get("cache_creation_input_tokens").Int()
	p.Usage.Cached += usage.Get("cache_read_input_tokens").Int()
	p.Usage.Output += usage.Get("output_tokens").Int()

	// The total covers the whole conversation, so it is this call's cost only when the call began it.
	total, recent := event.Get("total_cost_usd"), event.Get("model_usage_since_last_result")
	switch {
	case r.foreign:
	case !r.resumed && total.Type == gjson.Number:
		p.Usage.USD = new(total.Num)
	case recent.IsObject():
		if p.Usage.USD == nil {
			p.Usage.USD = new(0.0)
		}
		for _, model := range recent.Map() {
			*p.Usage.USD += model.Get("costUSD").Num
		}
	}
}
