package modelserver

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// CodexEnv is the dummy key that CodexConfig names.
const CodexEnv = "SCRIPTED_API_KEY=dummy"

// CodexConfig is the config.toml that points Codex at this server, and at nothing else. Tables may follow it.
func (s *Server) CodexConfig() string {
	return fmt.Sprintf(`model_provider = "scripted"
model_providers.scripted = { name = "scripted", base_url = "%s/v1", env_key = "SCRIPTED_API_KEY", wire_api = "responses" }
analytics.enabled = false
features.plugins = false
`, s.URL)
}

// responses speaks OpenAI's Responses API. The text of an error may be the whole error object.
func (s *Server) responses(w http.ResponseWriter, r *http.Request) {
	_, response, number := s.exchange(w, r, readResponses)
	if response.Status == 0 {
		writeResponse(w, number, response)
		return
	}
	object := response.Text
	if !gjson.Parse(object).IsObject() {
		object = asJSON(Input{"message": response.Text})
	}
	fmt.Fprintf(w, `{"error":%s}`, object)
}

// codexAdditions start the messages that Codex sends in the user's name.
var codexAdditions = []string{"<environment_context>", "# AGENTS.md", "<turn_aborted>"}

func readResponses(body string) Request {
	parsed := gjson.Parse(body)
	req := Request{Model: parsed.Get("model").Str, System: parsed.Get("instructions").Str, Size: len(body), Body: body}
	req.Tools = toolNames(parsed.Get("tools"))
	for _, item := range parsed.Get("input").Array() {
		role, text := item.Get("role").Str, textOf(item.Get("content"))
		added := slices.ContainsFunc(codexAdditions, func(start string) bool { return strings.HasPrefix(text, start) })
		switch {
		case item.Get("type").Str == "additional_tools":
			req.Tools = append(req.Tools, toolNames(item.Get("tools"))...)
		case strings.HasSuffix(item.Get("type").Str, "_call_output"):
			req.Results = append(req.Results, ToolResult{Text: textOf(item.Get("output"))}) // the API has no flag for an error
		case role == "" || role == "assistant":
		case role != "user" || added:
			req.System += "\n" + text
		default:
			req.hear(text)
		}
	}
	return req
}

// toolNames goes into namespaces, and calls a tool of the service's own by its type.
func toolNames(tools gjson.Result) (names []string) {
	for _, tool := range tools.Array() {
		names = append(names, cmp.Or(tool.Get("name").Str, tool.Get("type").Str))
		names = append(names, toolNames(tool.Get("tools"))...)
	}
	return names
}

func writeResponse(w http.ResponseWriter, number int, response Response) {
	event := func(kind, format string, args ...any) {
		fmt.Fprintf(w, "event: response.%s\ndata: {\"type\":\"response.%[1]s\",%s}\n\n", kind, fmt.Sprintf(format, args...))
	}
	event("created", `"response":{"id":"resp_%d"}`, number)
	if response.Text != "" {
		event("output_item.done", `"item":{"type":"message","role":"assistant","content":[{"type":"output_text","text":%s}]}`, asJSON(response.Text))
	}
	for i, call := range response.Calls {
		event("output_item.done", `"item":{"type":"function_call","call_id":"call_%d_%d","name":%q,"arguments":%s}`,
			number, i, call.Name, asJSON(asJSON(call.Input)))
	}
	switch response.Cut {
	case AtLimit:
		event("incomplete", `"response":{"id":"resp_%d","incomplete_details":{"reason":"max_output_tokens"}}`, number)
		return
	case Dropped:
		drop(w)
	}
	event("completed", `"response":{"id":"resp_%d","usage":{"input_tokens":%d,"input_tokens_details":{"cached_tokens":0},"output_tokens":%d,"total_tokens":%d}}`,
		number, InputTokens, OutputTokens, InputTokens+OutputTokens)
}
