package modelserver

import (
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// exchange is what every API does alike: it reads the request, runs the script and sets the headers,
// for a JSON error or an event stream. The caller writes the body.
func (s *Server) exchange(w http.ResponseWriter, r *http.Request, read func(body string) Request) (Request, Response, int) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler) // the agent hung up
	}
	req := read(string(body))
	req.Keys = strings.Join(slices.Concat(r.Header["Authorization"], r.Header["X-Api-Key"], r.Header["X-Goog-Api-Key"]), " ")
	req.Effort = gjson.GetBytes(body, "[output_config.effort,reasoning.effort,reasoning_effort].0").Str
	req.Gone = r.Context().Done()
	response, number := s.answer(req)
	for key, value := range response.Header {
		w.Header().Set(key, value)
	}
	if response.Status == 0 {
		w.Header().Set("Content-Type", "text/event-stream")
	} else {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(response.Status)
	}
	return req, response, number
}

// hear takes the user's next message, which begins a new turn.
func (r *Request) hear(text string) {
	if r.Prompt != "" {
		r.Earlier = append(r.Earlier, r.Prompt)
	}
	r.Prompt, r.Results = text, nil
}
