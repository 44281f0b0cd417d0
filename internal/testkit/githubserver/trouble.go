package githubserver

import (
	"net/http"
	"strings"
)

// Trouble is a fault that every request meets whose method, path and body, joined by spaces, hold the text At.
type Trouble struct {
	At   string `json:"at"`
	Kind string `json:"kind"`
}

// The kinds of trouble.
const (
	RateLimit = "rate limit"
	Outage    = "outage"
	Empty     = "empty"   // a success with no body
	Hollow    = "hollow"  // a success with an object that has nothing in it
	Endless   = "endless" // a list of GraphQL's whose next page is always the same one
	Hang      = "hang"
)

// meets reports whether the request meets the trouble, which may be nil.
func (t *Trouble) meets(r *http.Request, body []byte) bool {
	return t != nil && strings.Contains(r.Method+" "+r.URL.Path+" "+string(body), t.At)
}

// answer is what GitHub sends in this trouble.
func (t *Trouble) answer(r *http.Request) any {
	const exceeded = "API rate limit exceeded for user ID 1."
	switch t.Kind {
	case RateLimit:
		if r.URL.Path == "/graphql" { // which answers 200
			return object{"errors": []object{{"type": "RATE_LIMITED", "message": exceeded}}}
		}
		return refusal{status: http.StatusForbidden, Message: exceeded}
	case Outage:
		return refusal{status: http.StatusBadGateway, Message: "Server Error"}
	case Hollow:
		return object{"data": object{"node": nil}}
	case Endless:
		list := object{"nodes": []object{}, "pageInfo": object{"hasNextPage": true, "endCursor": "1"}}
		return object{"data": object{"node": object{"comments": list, "reviewThreads": list}}}
	case Hang:
		<-r.Context().Done()
	}
	return nil
}
