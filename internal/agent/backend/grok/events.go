package grok

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
)

// linger cuts short the two seconds that the CLI idles after a reply, by which time it has saved the turn.
const linger = 300 * time.Millisecond

// reader follows the streaming-messages-json events of one call.
type reader struct {
	home    home
	session string
	allowed []string // the only tools that may be offered; nil for a worker

	listed bool     // the CLI has said which tools it offers
	extra  []string // those among them that are not allowed
	result gjson.Result
}

func (r *reader) Event(line []byte, p *backend.Progress) {
	// Tool results come as "user" events. They are large and of no use here.
	kind := gjson.GetBytes(line, "type").Str
	if len(r.extra) > 0 || kind == "user" || !gjson.ValidBytes(line) {
		return
	}
	switch event := gjson.ParseBytes(line); {
	case kind == "system" && event.Get("subtype").Str == "init":
		p.Model = event.Get("model").Str
		r.checkTools(event.Get("tools"), p)
	case kind == "assistant":
		for _, use := range event.Get(`message.content.#(type=="tool_use")#`).Array() {
			subject := use.Get("input.[file_path,target_file,command,pattern,query,url].0").Str
			p.Activity = append(p.Activity, strings.TrimSpace(use.Get("name").Str+" "+subject))
		}
	case kind == "result":
		r.result, p.Settled = event, true
		p.Text, p.Turns, p.Usage = event.Get("result").Str, int(event.Get("num_turns").Int()), usage(event)
		if !event.Get("is_error").Bool() {
			p.Linger = linger
		}
	}
}

func (r *reader) checkTools(offered gjson.Result, p *backend.Progress) {
	r.listed = offered.IsArray()
	for _, tool := range offered.Array() {
		if r.allowed != nil && !slices.Contains(r.allowed, tool.Str) {
			r.extra = append(r.extra, tool.Str)
			p.Stop()
		}
	}
}

func usage(result gjson.Result) backend.Usage {
	tokens := func(kind string) int64 { return result.Get("usage." + kind + "_tokens").Int() }
	u := backend.Usage{Input: tokens("input") + tokens("cache_creation_input"), Cached: tokens("cache_read_input"), Output: tokens("output")}
	if usd := result.Get("total_cost_usd").Float(); usd > 0 { // the CLI gives an unknown cost as 0
		u.USD = &usd
	}
	return u
}

func (r *reader) End(string) *backend.Error {
	const hint = "install the version of the Grok CLI that docs/models.md names"
	switch reason := r.result.Get("stop_reason").Str; {
	case len(r.extra) > 0:
		return backend.Errorf(backend.Failed, "grok offered %s in a consult, so the call was ended", strings.Join(r.extra, ", ")).WithHint(hint)
	case r.result.Get("is_error").Bool():
		return r.failure()
	case r.result.Exists() && r.allowed != nil && !r.listed:
		return backend.Errorf(backend.Failed, "grok did not say which tools it offered in a consult").WithHint(hint)
	case reason == "cancelled" || reason == "max_tokens":
		return backend.Unfinished("grok", reason)
	}
	return nil
}

// failure classes an error by the CLI's own framing of it. The rest is the server's text, which may say anything.
func (r *reader) failure() *backend.Error {
	said := cmp.Or(r.result.Get("errors.0").Str, r.result.Get("subtype").Str)
	var status int64
	if detail, ok := strings.CutPrefix(said, "Internal error: "); ok && gjson.Valid(detail) {
		status = gjson.Get(detail, "http_status").Int()
		said = cmp.Or(gjson.Get(detail, "message").Str, gjson.Parse(detail).Str, said)
	}
	failure := backend.Errorf(backend.Failed, "grok: %s", said)
	switch {
	case status == 429 || r.home.stopReason(r.session) == "rate_limit": // the result of a 429 has no status
		failure.Throttle()
	case status == 413:
		failure.TooLong()
	case status == 401 || status == 402 || strings.HasPrefix(said, "Unauthorized (401)") || strings.HasPrefix(said, "Not signed in"):
		failure.Class, failure.Hint = backend.LoggedOut, loginHint
	case status >= 500 || status == 408 || strings.HasPrefix(said, "reqwest error"): // its HTTP client had no answer
		failure.Class = backend.Transient
	}
	return failure
}
