package claude

import (
	"runtime"
	"time"

	"agent-team/internal/confine"
)

// refreshAhead is well over the time by which the CLI renews a login before it expires.
const refreshAhead = 15 * time.Minute

// state is the conversations, and not the settings, hooks, skills, plugins or shell snapshots, which the user's
// own sessions run. But the CLI saves a renewed login by renaming a new file beside those, so a call in which
// that falls due gets the whole folder. In any other it cannot take its lock there, and spends no token.
func state(env []string) []confine.Place {
	root := configDir(env)
	places := confine.StateIn(root, "projects/")
	if runtime.GOOS == "darwin" { // the login is in the keychain, so there is no telling when it is due
		return append(places, confine.Place{Path: root}, confine.Place{Path: "~/Library/Keychains"})
	}
	if expiry := storedLogin(env).Get("expiresAt").Int(); expiry > 0 && !usualAccount(env).keyed() {
		places = append(places, confine.Place{Path: root, From: time.UnixMilli(expiry).Add(-refreshAhead)})
	}
	return places
}
