package gemini

import (
	"cmp"

	"agent-team/internal/confine"
	"agent-team/internal/proc"
)

// state leaves out settings.json, which names hooks and MCP servers, and the policies, extensions and saved trust.
func state(env []string) []confine.Place {
	root := cmp.Or(proc.Getenv(env, "GEMINI_CLI_HOME"), "~") + "/.gemini"
	places := confine.StateIn(root, "tmp/", "history/", "projects.json", "installation_id", "oauth_creds.json", "google_accounts.json")
	return append(places, confine.Place{Path: root, Locks: true})
}
