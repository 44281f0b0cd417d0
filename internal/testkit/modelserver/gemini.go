package modelserver

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// GeminiSettings is what $HOME/.gemini/settings.json must hold for the Gemini CLI to use GeminiEnv and report to nobody.
const GeminiSettings = `{"security":{"auth":{"selectedType":"gemini-api-key"}},"privacy":{"usageStatisticsEnabled":false}}`

// GeminiEnv is what points the Gemini CLI at this server, with a dummy key. Naming a model spares the CLI's router request.
func (s *Server) GeminiEnv() []string {
	return []string{"GOOGLE_GEMINI_BASE_URL=" + s.URL, "GEMINI_API_KEY=dummy", "GEMINI_MODEL=mock-1"}
}

var geminiStatuses = map[int]string{
	400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED", 404: "NOT_FOUND",
	429: "RESOURCE_EXHAUSTED", 500: "INTERNAL", 503: "UNAVAILABLE",
}

// generate speaks the Gemini API's generateContent and streamGenerateContent.
func (s *Server) generate(w http.ResponseWriter, r *http.Request) {
	model, method, _ := strings.Cut(r.PathValue("call"), ":")
	if method != "generateContent" && method != "streamGenerateContent" {
		http.NotFound(w, r)
		return
	}
	_, response, _ := s.exchange(w, r, func(body string) Request { return readContents(model, body) })
	switch {
	case response.Status != 0:
		fmt.Fprintf(w, `{"error":{"code":%d,"status":%q,"message":%s}}`, response.Status, geminiStatuses[response.Status], asJSON(response.Text))
	case method == "generateContent":
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, candidates(response))
	default:
		fmt.Fprintf(w, "data: %s\n\n", candidates(response))
		if response.Cut == Dropped {
			drop(w)
		}
	}
}

func readContents(model, body string) Request {
	parsed := gjson.Parse(body)
	req := Request{Model: model, System: textOf(parsed.Get("systemInstruction.parts")), Size: len(body), Body: body}
	for _, name := range parsed.Get("tools.#.functionDeclarations.#.name|@flatten").Array() {
		req.Tools = append(req.Tools, name.Str)
	}
	for _, part := range parsed.Get(`contents.#(role=="user")#.parts|@flatten`).Array() {
		switch text, result := part.Get("text").Str, part.Get("functionResponse.response"); {
		case result.Exists():
			problem := result.Get("error")
			req.Results = append(req.Results, ToolResult{cmp.Or(problem.String(), result.Get("output").String()), problem.Exists()})
		case strings.HasPrefix(text, "<session_context>"):
			req.System += "\n" + text
		default:
			req.hear(text)
		}
	}
	return req
}

func candidates(response Response) string {
	var parts []string
	if response.Text != "" || len(response.Calls) == 0 {
		parts = append(parts, fmt.Sprintf(`{"text":%s}`, asJSON(response.Text)))
	}
	for _, call := range response.Calls {
		parts = append(parts, fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, call.Name, asJSON(call.Input)))
	}
	output := response.outputTokens(8192)
	finish := map[Cut]string{Whole: `,"finishReason":"STOP"`, AtLimit: `,"finishReason":"MAX_TOKENS"`}[response.Cut]
	return fmt.Sprintf(`{"candidates":[{"content":{"role":"model","parts":[%s]}%s}],`+
		`"usageMetadata":{"promptTokenCount":%d,"candidatesTokenCount":%d,"totalTokenCount":%d}}`,
		strings.Join(parts, ","), finish, InputTokens, output, InputTokens+output)
}
