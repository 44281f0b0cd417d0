package claude

import (
	"runtime"

	"agent-team/internal/confine"
)

// state is the conversations, and not the settings, hooks, skills, plugins or shell snapshots, which the user's
// own sessions run. The CLI cannot take its lock beside those, so it never spends a token to renew its login.
func state(env []string) []confine.Place {
	places := confine.OnlyForCLI(confine.StateIn(configDir(env), "projects/")) // the user's memory files are there
	if runtime.GOOS == "darwin" {                                              // the login is there
		places = append(places, confine.Place{Path: "~/Library/Keychains"})
	}
	return places
}
