package grok

import "agent-team/internal/confine"

// State lists what the CLI must write when it is confined. It leaves out config.toml, the hooks, the saved trust and bin.
func State(env []string) []confine.Place {
	return confine.StateIn(string(homeOf(env)), "sessions/", "logs/", "auth.json", "auth.json.lock")
}
