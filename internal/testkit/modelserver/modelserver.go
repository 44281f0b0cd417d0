// Package modelserver stands in for a model service on loopback, so that tests can run real agent CLIs.
//
// A test's Script sees and answers requests in terms that belong to no vendor.
// Each API that the server speaks is one file, which translates both ways.
package modelserver

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"
)

// The tokens that a response reports, unless it is cut at the limit.
const (
	InputTokens  = 100
	OutputTokens = 10
)

// Script answers one request. Requests may arrive at the same time.
type Script func(Request) Response

// Request is what an agent asked of the model.
type Request struct {
	Model   string
	Effort  string       // "" when none was asked for
	System  string       // the system prompt, and all else that the CLI added of its own
	Prompt  string       // the user's latest message
	Earlier []string     // the user's messages before it
	Tools   []string     // the names of the tools on offer
	Results []ToolResult // of the tool calls since Prompt
	Size    int          // of the body, in bytes
	Body    string       // in the vendor's own format
	Keys    string       // every credential in its headers

	Gone <-chan struct{} // closed when the agent hangs up; a script that never answers waits for it
}

// ToolResult is how a tool call went.
type ToolResult struct {
	Text    string
	IsError bool
}

// Response is the model's turn, or an HTTP error when Status is set.
type Response struct {
	Text  string // of an error, its message
	Calls []ToolCall
	Cut   Cut

	Status int
	Header map[string]string
}

// Cut is how a response ends before the model has finished.
type Cut int

// The cuts.
const (
	Whole   Cut = iota
	AtLimit     // the service says that the limit on output is reached
	Dropped     // the connection breaks after the text
)

// outputTokens is what the response reports, for a model with this limit.
func (r Response) outputTokens(limit int) int {
	if r.Cut == AtLimit {
		return limit
	}
	return OutputTokens
}

// drop sends what has been written, and breaks the connection.
func drop(w http.ResponseWriter) {
	_ = http.NewResponseController(w).Flush() // the agent may have hung up
	time.Sleep(300 * time.Millisecond)        // a client that sees the break with the text discards both
	panic(http.ErrAbortHandler)
}

// ToolCall is one use of a tool, by the name and with the input that the agent's CLI defines.
type ToolCall struct {
	Name  string
	Input any // becomes JSON
}

// Input is a tool's arguments, when all of them are text.
type Input map[string]string

// Say answers with text, which ends the turn.
func Say(text string) Response { return Response{Text: text} }

// Call answers with one tool call.
func Call(name string, input any) Response { return Response{Calls: []ToolCall{{name, input}}} }

// Fail answers with an HTTP error.
func Fail(status int, message string) Response { return Response{Status: status, Text: message} }

// Steps is the script that gives the responses in order after each prompt, moving on as
// their tool calls are answered, and stays at the last.
func Steps(responses ...Response) Script {
	return func(req Request) Response {
		answered := len(req.Results)
		for _, response := range responses {
			if answered -= len(response.Calls); answered < 0 {
				return response
			}
		}
		return responses[len(responses)-1]
	}
}

// Server is a running model service.
type Server struct {
	URL string

	script   Script
	mu       sync.Mutex
	requests []Request
}

// Start serves script until the test ends.
func Start(t testing.TB, script Script) *Server {
	s := &Server{script: script}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", s.messages)
	mux.HandleFunc("POST /v1/responses", s.responses)
	mux.HandleFunc("POST /v1/chat/completions", s.chat)
	mux.HandleFunc("GET /v1/models", listChatModels)
	mux.HandleFunc("POST /v1beta/models/{call}", s.generate)
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Requests returns what has been asked so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Last returns the latest request, or an empty one.
func (s *Server) Last() Request {
	if requests := s.Requests(); len(requests) > 0 {
		return requests[len(requests)-1]
	}
	return Request{}
}

// answer records req and runs the script. The number is the request's own, for ids that must not repeat.
func (s *Server) answer(req Request) (Response, int) {
	s.mu.Lock()
	s.requests = append(s.requests, req)
	number := len(s.requests)
	s.mu.Unlock()
	return s.script(req), number
}
