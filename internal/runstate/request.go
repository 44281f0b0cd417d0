package runstate

import (
	"fmt"
	"slices"

	"agent-team/internal/journal"
)

// requests tracks the events that opened requests.
type requests struct {
	made      int
	open      []journal.Event
	withdrawn []withdrawal
	declined  map[string]bool // channels whose work the host handed back
}

// withdrawal is a request that was closed without an answer, by the event with this number.
type withdrawal struct {
	request journal.Event
	seq     int
}

func (r *requests) add(e journal.Event) {
	switch e.Type {
	case journal.CallStarted, journal.Asked, journal.CallFinished, journal.CallFailed, journal.Answered:
		r.close(func(o journal.Event) bool { return o.Call.ID == e.Call.ID })
		if e.Call.Request != nil && (e.Type == journal.CallStarted || e.Type == journal.Asked) {
			r.made++
			r.open = append(r.open, e)
		}
		if e.Call.Class == journal.Declined {
			r.declined[e.Call.Channel] = true
		}
	case journal.Resumed:
		if e.Options != nil && !e.Options.Session {
			r.close(func(o journal.Event) bool { return o.Type == journal.CallStarted })
		}
	}
}

func (r *requests) close(which func(journal.Event) bool) {
	r.open = slices.DeleteFunc(slices.Clone(r.open), which)
}

// withdraw closes requests whose answers are no longer wanted.
func (s *State) withdraw(which func(journal.Event) bool) {
	for _, open := range s.requests.open {
		if which(open) {
			s.requests.withdrawn = append(s.requests.withdrawn, withdrawal{open, s.Seq()})
		}
	}
	s.requests.close(which)
}

// WithdrawnSince returns the event that opened each request which was withdrawn after the event with this number.
func (s *State) WithdrawnSince(seq int) (requests []journal.Event) {
	for _, w := range s.requests.withdrawn {
		if w.seq > seq {
			requests = append(requests, w.request)
		}
	}
	return requests
}

// Requests returns the event that opened each request which is still open.
func (s *State) Requests() []journal.Event { return s.requests.open }

// NextRequestID is the id for a new request.
func (s *State) NextRequestID() string { return fmt.Sprintf("r%d", s.requests.made+1) }

// Declined reports whether the host handed back work on this channel, which then stays with the member's CLI.
func (s *State) Declined(channel string) bool { return s.requests.declined[channel] }

// Request finds a request by its id, whether it is open or not.
func (s *State) Request(id string) (opened journal.Event, open, found bool) {
	isIt := func(e journal.Event) bool { return e.Call != nil && e.Call.Request != nil && e.Call.Request.ID == id }
	if i := slices.IndexFunc(s.Events, isIt); i >= 0 {
		return s.Events[i], slices.ContainsFunc(s.requests.open, isIt), true
	}
	return journal.Event{}, false, false
}
