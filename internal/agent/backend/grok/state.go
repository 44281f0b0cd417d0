package grok

import (
	"os"
	"path/filepath"

	"agent-team/internal/confine"
)

// State lists what the CLI must write when it is confined. With an API key that leaves out config.toml, the
// hooks and bin. A stored login is renewed by renaming a new file beside those, so it takes the whole folder,
// which the shield then closes to the model's commands.
func State(env []string) []confine.Place {
	h := homeOf(env)
	if h.hasLogin() {
		return []confine.Place{{Path: string(h)}}
	}
	return confine.StateIn(string(h), "sessions/", "logs/")
}

func (h home) hasLogin() bool {
	_, err := os.Stat(filepath.Join(string(h), "auth.json"))
	return err == nil
}
