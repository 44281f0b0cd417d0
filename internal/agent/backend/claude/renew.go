package claude

import (
	"context"
	"runtime"
	"strings"
	"sync"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

const (
	// renewAhead is within the five minutes before its end in which the CLI renews a login.
	renewAhead = 4 * time.Minute
	// retryAfter spaces the tries for one login. On macOS, where its end cannot be seen, it spaces all tries.
	retryAfter = 90 * time.Second
	// lookEvery is short, since a login can run out while the machine sleeps.
	lookEvery = 2 * time.Second
	// nowhere is an address at which nothing can listen.
	nowhere = "http://127.0.0.1:0"
)

// renewals has the time of the latest try for each folder of settings. Calls take turns, and share a renewal.
var renewals = struct {
	sync.Mutex
	tried map[string]time.Time
}{tried: map[string]time.Time{}}

// keepLogin renews the stored login when it is due, now and until stop is called. A confined CLI cannot: saving takes
// the right to replace every file beside the login. It does notice a login that another process has saved.
func keepLogin(req backend.Request, program string) (stop func()) {
	payer := newCall(req).account
	if req.Endpoint != nil || payer.keyed() || !payer.subscribes() {
		return func() {}
	}
	renewIfDue(program, req.OwnEnv())
	ended := make(chan struct{})
	var keeping sync.WaitGroup
	keeping.Go(func() {
		for {
			select {
			case <-ended:
				return
			case <-time.After(lookEvery):
				renewIfDue(program, req.OwnEnv())
			}
		}
	})
	return func() {
		close(ended)
		keeping.Wait()
	}
}

func renewIfDue(program string, env []string) {
	renewals.Lock()
	defer renewals.Unlock()
	expiry := storedLogin(env).Get("expiresAt").Int()
	isDue := runtime.GOOS == "darwin" || expiry > 0 && time.Until(time.UnixMilli(expiry)) < renewAhead
	if isDue && time.Since(renewals.tried[configDir(env)]) > retryAfter {
		renew(program, env)
		renewals.tried[configDir(env)] = time.Now().Round(0) // by the wall clock, which goes on during sleep
	}
}

// renew starts the CLI unconfined, with no tool, no hook and no project. It has no command for this, but renews its
// login before a request, so it is given one that reaches no model. Nothing interrupts it, because a refresh token
// works once, and a CLI that was ended before it saved the new one would log the user out.
func renew(program string, env []string) {
	direct := strings.Trim(proc.Getenv(usualAccount(env).env, "NO_PROXY")+",127.0.0.1", ",")
	settings := overlay{KeyHelper: new(""), Env: map[string]string{
		baseURL: nowhere, "NO_PROXY": direct, "no_proxy": direct, apiKey: "",
		"CLAUDE_CODE_MAX_RETRIES": "0", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
	}}
	query := backend.Query(proc.Setenv(proc.Unsetenv(env, apiKey), baseURL+"="+nowhere))
	query.Timeout = 2 * time.Minute
	command := query.Command([]string{
		program, "-p", "--safe-mode", "--setting-sources", "user", "--no-session-persistence",
		"--permission-mode", "dontAsk", "--tools", "", "--settings", asJSON(settings),
	})
	command.Stdin = strings.NewReader("hi")
	_, _ = command.Run(context.Background()) // it always fails; the call itself reports a login that stays expired
}
