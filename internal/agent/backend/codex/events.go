package codex

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
)

// reader follows the events of one "codex exec --json".
type reader struct {
	dir          string
	before       backend.Usage // the thread's running total when the call began
	subscription bool
	model        string // the one that was asked for, or that the settings name; no event does
	structured   bool   // a schema was given, so each message is a whole answer

	started bool
	kept    string // the message before a broken stream, which the model does not say again
	isLast  bool   // nothing has followed the latest message
	failed  string // why the turn failed
}

// Event takes no "error" event or item for a failure: they tell of retries and of unknown models,
// after which a turn can succeed.
func (r *reader) Event(line []byte, p *backend.Progress) {
	// Only the values that matter are copied, since a line may hold all the output of a command.
	get := func(path string) gjson.Result { return gjson.GetBytes(line, path) }
	switch get("type").Str {
	case "thread.started":
		r.started, p.Session = true, cmp.Or(get("thread_id").Str, p.Session)
		p.Usage.Subscription, p.Model = r.subscription, r.model
	case "error":
		if r.isLast && !r.structured {
			r.kept = p.Text
		}
	case "item.started":
		r.isLast = false
		if command := get("item.command").Str; command != "" {
			p.Activity = append(p.Activity, "Run "+command)
		}
	case "item.completed":
		switch get("item.type").Str {
		case "agent_message": // the last is the answer, and those before it are remarks along the way
			p.Text, r.isLast = r.afterKept(get("item.text").Str), true
		case "file_change":
			for _, path := range get("item.changes.#.path").Array() {
				p.Activity = append(p.Activity, "Edit "+r.short(path.Str))
			}
		case "web_search":
			p.Activity = append(p.Activity, "Search "+get("item.query").Str)
		}
	case "turn.completed":
		r.count(get("usage"), p)
		r.failed, p.Settled = "", true
	case "turn.failed":
		r.failed, p.Settled = cmp.Or(get("error.message").Str, "the turn failed"), true
	}
}

// afterKept returns the message with what it goes on from.
func (r *reader) afterKept(message string) string {
	if strings.Contains(message, r.kept) {
		return message
	}
	return r.kept + "\n\n" + message
}

func (r *reader) short(path string) string {
	if name, err := filepath.Rel(r.dir, path); err == nil && filepath.IsLocal(name) {
		return name
	}
	return path
}

// count turns the thread's running total into the share of this call.
// A turn that fails reports none, so its tokens fall to the next one that completes.
func (r *reader) count(usage gjson.Result, p *backend.Progress) {
	cached := usage.Get("cached_input_tokens").Int()
	total := backend.Usage{Input: usage.Get("input_tokens").Int() - cached, Cached: cached, Output: usage.Get("output_tokens").Int()}
	before := r.before
	if total.Input < before.Input || total.Cached < before.Cached || total.Output < before.Output {
		before = backend.Usage{} // Codex began to count again
	}
	p.Usage.Input, p.Usage.Cached, p.Usage.Output = total.Input-before.Input, total.Cached-before.Cached, total.Output-before.Output
	p.Total = total
	p.Turns++
}
