package grok

import (
	"os"
	"path/filepath"

	"agent-team/internal/confine"
)

// State lists what the CLI must write when it is confined. With an API key that leaves out config.toml, the
// hooks and bin. A stored login is renewed by renaming a new file beside those, so it takes the whole folder.
func State(env []string) []confine.Place {
	root := string(homeOf(env))
	if _, err := os.Stat(filepath.Join(root, "auth.json")); err == nil {
		return []confine.Place{{Path: root}}
	}
	return confine.StateIn(root, "sessions/", "logs/")
}
