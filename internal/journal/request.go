package journal

import (
	"fmt"
	"slices"
)

// Request is the part of a call that goes to the host session or to a person, and waits for their reply.
type Request struct {
	ID        string `json:"id"`
	Method    string `json:"method"` // the member's, or Person
	Model     string `json:"model,omitempty"`
	Brief     string `json:"brief"`
	ReplyFile string `json:"reply_file"`
}

// Person is the member, and the method, of a request that only the user may answer.
const Person = "user"

// requests tracks the events that opened requests.
type requests struct {
	made     int
	open     []Event
	declined map[string]bool // channels whose work the host handed back
}

func (r *requests) add(e Event) {
	switch e.Type {
	case CallStarted, Asked, CallFinished, CallFailed, Answered:
		r.close(func(o Event) bool { return o.Call.ID == e.Call.ID })
		if e.Call.Request != nil && (e.Type == CallStarted || e.Type == Asked) {
			r.made++
			r.open = append(r.open, e)
		}
		if e.Call.Class == Declined {
			r.declined[e.Call.Channel] = true
		}
	case Resumed:
		if e.Options != nil && !e.Options.Session {
			r.close(func(o Event) bool { return o.Type == CallStarted })
		}
	}
}

func (r *requests) close(which func(Event) bool) {
	r.open = slices.DeleteFunc(slices.Clone(r.open), which)
}

// Requests returns the event that opened each request which is still open.
func (s *State) Requests() []Event { return s.requests.open }

// NextRequestID is the id for a new request.
func (s *State) NextRequestID() string { return fmt.Sprintf("r%d", s.requests.made+1) }

// Declined reports whether the host handed back work on this channel, which then stays with the member's CLI.
func (s *State) Declined(channel string) bool { return s.requests.declined[channel] }

// Request finds a request by its id, whether it is open or not.
func (s *State) Request(id string) (opened Event, open, found bool) {
	isIt := func(e Event) bool { return e.Call != nil && e.Call.Request != nil && e.Call.Request.ID == id }
	if i := slices.IndexFunc(s.Events, isIt); i >= 0 {
		return s.Events[i], slices.ContainsFunc(s.requests.open, isIt), true
	}
	return Event{}, false, false
}
