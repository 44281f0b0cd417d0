package modelserver

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// ClaudeEnv is what points Claude Code at this server, and at nothing else, with a dummy key.
func (s *Server) ClaudeEnv() []string {
	return []string{"ANTHROPIC_BASE_URL=" + s.URL, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
}

// messages speaks Anthropic's Messages API.
func (s *Server) messages(w http.ResponseWriter, r *http.Request) {
	req, response, number := s.exchange(w, r, readMessages)
	if response.Status != 0 {
		fmt.Fprintf(w, `{"type":"error","error":{"type":%q,"message":%s}}`, errorTypes[response.Status], asJSON(response.Text))
		return
	}
	writeMessage(w, req.Model, number, response)
}

var errorTypes = map[int]string{
	400: "invalid_request_error", 401: "authentication_error", 403: "permission_error", 404: "not_found_error",
	429: "rate_limit_error", 500: "api_error", 529: "overloaded_error",
}

func readMessages(body string) Request {
	parsed := gjson.Parse(body)
	req := Request{Model: parsed.Get("model").Str, System: textOf(parsed.Get("system")), Size: len(body), Body: body}
	for _, name := range parsed.Get("tools.#.name").Array() {
		req.Tools = append(req.Tools, name.Str)
	}
	for _, message := range parsed.Get("messages").Array() {
		role := message.Get("role").Str
		for _, block := range message.Get("content").Array() {
			switch text := textOf(block); {
			case role == "assistant":
			case block.Get("type").Str == "tool_result":
				req.Results = append(req.Results, ToolResult{textOf(block.Get("content")), block.Get("is_error").Bool()})
			case role == "system" || strings.HasPrefix(text, "<system-reminder>"):
				req.System += "\n" + text
			default:
				req.hear(text)
			}
		}
	}
	return req
}

// textOf reads content, which is a string, a block or a list of blocks.
func textOf(content gjson.Result) string {
	var texts []string
	for _, block := range content.Array() {
		if block.IsObject() {
			block = block.Get("text")
		}
		texts = append(texts, block.Str)
	}
	return strings.Join(texts, "\n")
}

func writeMessage(w http.ResponseWriter, model string, number int, response Response) {
	event := func(kind, format string, args ...any) {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, fmt.Sprintf(format, args...))
	}
	index := 0
	block := func(start, delta string) {
		event("content_block_start", `,"index":%d,"content_block":%s`, index, start)
		event("content_block_delta", `,"index":%d,"delta":%s`, index, delta)
		event("content_block_stop", `,"index":%d`, index)
		index++
	}
	event("message_start", `,"message":{"id":"msg_%d","type":"message","role":"assistant","model":%q,"content":[],"usage":{"input_tokens":%d,"output_tokens":0}}`,
		number, model, InputTokens)
	if response.Text != "" {
		block(`{"type":"text","text":""}`, fmt.Sprintf(`{"type":"text_delta","text":%s}`, asJSON(response.Text)))
	}
	stop := "end_turn"
	for _, call := range response.Calls {
		stop = "tool_use"
		block(fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d_%d","name":%q,"input":{}}`, number, index, call.Name),
			fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, asJSON(asJSON(call.Input))))
	}
	switch response.Cut {
	case AtLimit:
		stop = "max_tokens"
	case Dropped:
		drop(w)
	}
	event("message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":%d}`, stop, OutputTokens)
	event("message_stop", "")
}

func asJSON(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err) // a mistake in the test's script
	}
	return string(data)
}
