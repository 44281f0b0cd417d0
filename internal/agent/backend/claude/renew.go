package claude

import (
	"runtime"
	"strings"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

const (
	// renewAhead is within the five minutes before its end in which the CLI renews a login.
	renewAhead = 4 * time.Minute
	// nowhere is an address at which nothing can listen.
	nowhere = "http://127.0.0.1:0"
)

// renewal starts the CLI with no tool and no hook. It has no command that only renews its login,
// but does that before any request, so it is given one that reaches no model.
func renewal(req backend.Request, program string) backend.Renewal {
	payer, env := newCall(req).account, req.OwnEnv()
	if req.Endpoint != nil || payer.keyed() || !payer.subscribes() {
		return backend.Renewal{}
	}
	direct := strings.Trim(proc.Getenv(usualAccount(env).env, "NO_PROXY")+",127.0.0.1", ",")
	settings := overlay{KeyHelper: new(""), Env: map[string]string{
		baseURL: nowhere, "NO_PROXY": direct, "no_proxy": direct, apiKey: "",
		"CLAUDE_CODE_MAX_RETRIES": "0", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
	}}
	return backend.Renewal{
		File:  configDir(env),
		IsDue: func() bool { return isDue(env) },
		Argv: []string{
			program, "-p", "--safe-mode", "--setting-sources", "user", "--no-session-persistence",
			"--permission-mode", "dontAsk", "--tools", "", "--settings", asJSON(settings),
		},
		Env: proc.Setenv(proc.Unsetenv(env, apiKey), baseURL+"="+nowhere),
	}
}

// isDue is always true on macOS, where the login is in the keychain and there is no telling when it ends.
func isDue(env []string) bool {
	expiry := storedLogin(env).Get("expiresAt").Int()
	return runtime.GOOS == "darwin" || expiry > 0 && time.Until(time.UnixMilli(expiry)) < renewAhead
}
