package backend

import (
	"cmp"
	"net/netip"

	"agent-team/internal/proc"
)

// EndpointKey is the variable in which a CLI is handed an Endpoint's key.
const EndpointKey = "AGENT_TEAM_ENDPOINT_KEY"

// Endpoint is a model server that a call uses in place of the CLI's own service. The user's login never goes there.
type Endpoint struct {
	URL         string
	KeyVariable string // "" for a server that takes no key
}

// Check fails when the key that the server takes is not in env.
func (e Endpoint) Check(env []string) error {
	if e.KeyVariable == "" || proc.AnySet(env, e.KeyVariable) {
		return nil
	}
	return Errorf(LoggedOut, "%s is not set, and holds the key for its endpoint", e.KeyVariable).WithHint("export %s", e.KeyVariable)
}

// Key is never empty, since a CLI without one falls back on the user's login.
func (e Endpoint) Key(env []string) string {
	if e.KeyVariable == "" {
		return "none"
	}
	return cmp.Or(proc.Getenv(env, e.KeyVariable), "none")
}

// Explain replaces the hints that are about the CLI's own service.
func (e Endpoint) Explain(failure *Error) {
	switch {
	case failure.Class == LoggedOut && e.KeyVariable == "":
		failure.Hint = "the server wants a key: name its variable as the endpoint's key_env in team.json"
	case failure.Class == LoggedOut:
		failure.Hint = "check the key in " + e.KeyVariable + ", and its credit"
	case failure.Class == Transient || failure.Class == Failed && !failure.Overflow:
		failure.Hint = "check that " + e.URL + " is running, speaks the endpoint's api, and has the model"
	}
}

// OnThisMachine reports whether a URL's host is localhost or a loopback address. No other name is looked up.
func OnThisMachine(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}
