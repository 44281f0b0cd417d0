package grok

import (
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/confine"
	"agent-team/internal/proc"
)

// renewAhead is well before a confined CLI would want a new login, and wait for a lock that it cannot take.
const renewAhead = 15 * time.Minute

// State lists what the CLI must write when it is confined. That leaves out config.toml, the hooks, bin and the login.
func State(env []string) []confine.Place {
	return confine.StateIn(string(homeOf(env)), "sessions/", "logs/")
}

// Renewal has the CLI list its models, for which it renews its login.
func Renewal(req backend.Request, program string) backend.Renewal {
	h := homeOf(req.Env)
	early := fmt.Sprintf("GROK_AUTH_EARLY_INVALIDATION_SECS=%.0f", (renewAhead + time.Minute).Seconds())
	return backend.Renewal{
		File:  string(h),
		IsDue: h.isLoginDue,
		Argv:  []string{program, "models"},
		Env:   proc.Setenv(req.OwnEnv(), early, "GROK_DISABLE_AUTOUPDATER=1"),
	}
}

// isLoginDue looks at the login that lasts longest, since the file keeps those of issuers that are no longer used.
func (h home) isLoginDue() bool {
	var ends []time.Time
	for _, login := range gjson.Parse(h.read("auth.json")).Map() {
		if end := login.Get("expires_at").Time(); !end.IsZero() {
			ends = append(ends, end)
		}
	}
	return len(ends) > 0 && time.Until(slices.MaxFunc(ends, time.Time.Compare)) < renewAhead
}
