package modelserver

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// ChatModels are the models that the server lists. Grok takes the first as its default, and refuses any other name.
var ChatModels = []string{"mock-1", "mock-2"}

// GrokEnv is what points the Grok CLI at this server, with a dummy key.
func (s *Server) GrokEnv() []string {
	return []string{"GROK_MODELS_BASE_URL=" + s.URL + "/v1", "XAI_API_KEY=dummy", "GROK_DISABLE_AUTOUPDATER=1"}
}

func listChatModels(w http.ResponseWriter, _ *http.Request) {
	var models []string
	for _, id := range ChatModels {
		models = append(models, fmt.Sprintf(`{"id":%q,"object":"model","reasoning_efforts":["low","high"]}`, id))
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"object":"list","data":[%s]}`, strings.Join(models, ","))
}

// chat speaks OpenAI's Chat Completions API, as a stream. That API does not mark a tool result as an error.
func (s *Server) chat(w http.ResponseWriter, r *http.Request) {
	req, response, number := s.exchange(w, r, readChat)
	if response.Status != 0 {
		fmt.Fprintf(w, `{"error":{"type":%q,"message":%s}}`, errorTypes[response.Status], asJSON(response.Text))
		return
	}
	writeChat(w, req.Model, number, response)
}

func readChat(body string) Request {
	parsed := gjson.Parse(body)
	req := Request{Model: parsed.Get("model").Str, Size: len(body), Body: body}
	for _, name := range parsed.Get("tools.#.function.name").Array() {
		req.Tools = append(req.Tools, name.Str)
	}
	for _, message := range parsed.Get("messages").Array() {
		switch role, text := message.Get("role").Str, textOf(message.Get("content")); {
		case role == "assistant":
		case role == "tool":
			req.Results = append(req.Results, ToolResult{Text: text})
		case role != "user" || strings.HasPrefix(text, "<user_info>") || strings.HasPrefix(text, "<system-reminder>"):
			req.System += "\n" + text
		default:
			req.hear(text)
		}
	}
	return req
}

func writeChat(w http.ResponseWriter, model string, number int, response Response) {
	chunk := func(format string, args ...any) {
		fmt.Fprintf(w, `data: {"id":"chat_%d","object":"chat.completion.chunk","created":1,"model":%q,%s}`+"\n\n",
			number, model, fmt.Sprintf(format, args...))
	}
	chunk(`"choices":[{"index":0,"delta":{"role":"assistant","content":%s}}]`, asJSON(response.Text))
	stop := "stop"
	for i, call := range response.Calls {
		stop = "tool_calls"
		chunk(`"choices":[{"index":0,"delta":{"tool_calls":[{"index":%d,"id":"call_%d_%d","type":"function","function":{"name":%q,"arguments":%s}}]}}]`,
			i, number, i, call.Name, asJSON(asJSON(call.Input)))
	}
	switch response.Cut {
	case AtLimit:
		stop = "length"
	case Dropped:
		drop(w)
	}
	output := response.outputTokens(1000)
	chunk(`"choices":[{"index":0,"delta":{},"finish_reason":%q}],"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}`,
		stop, InputTokens, output, InputTokens+output)
	fmt.Fprint(w, "data: [DONE]\n\n")
}
