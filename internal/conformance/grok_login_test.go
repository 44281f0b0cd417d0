package conformance

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

const grokLogin = ".grok/auth.json"

// grokSubscriber is a user of the real grok with a stored login, whose issuer counts the tokens that it gives.
type grokSubscriber struct {
	*user
	issuer string
	spent  atomic.Int32
}

func newGrokSubscriber(t *testing.T, expiry time.Time, script model.Script) *grokSubscriber {
	testkit.NeedConfinement(t)
	t.Parallel()
	u := &grokSubscriber{user: named("grok").real(t, script)}
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path != "/token" {
			fmt.Fprintf(w, `{"authorization_endpoint": "http://%s/authorize", "token_endpoint": "http://%[1]s/token"}`, r.Host)
			return
		}
		u.spent.Add(1)
		fmt.Fprint(w, `{"access_token": "new-access", "refresh_token": "new-refresh", "expires_in": 3600}`)
	}))
	t.Cleanup(issuer.Close)
	u.issuer = issuer.URL
	u.env = proc.Unsetenv(u.env, "XAI_API_KEY", "GROK_MODELS_BASE_URL")
	u.setenv("GROK_OIDC_ISSUER="+u.issuer, "GROK_OIDC_CLIENT_ID=test", "GROK_CLI_CHAT_PROXY_BASE_URL="+u.server.URL+"/v1")
	u.logIn(expiry)
	return u
}

func (u *grokSubscriber) logIn(expiry time.Time) {
	u.writeHome(grokLogin, fmt.Sprintf(`{"%s::test": {"key": "old", "refresh_token": "old", "auth_mode": "oidc", "user_id": "u",
		"create_time": %q, "expires_at": %q, "oidc_issuer": "%[1]s", "oidc_client_id": "test"}}`,
		u.issuer, time.Now().Add(-2*time.Hour).UTC().Format(time.RFC3339), expiry.UTC().Format(time.RFC3339)))
}

func TestConfinedGrokHasItsLoginRenewed(t *testing.T) {
	work := named("grok").run(trespassing(settings["grok"]))
	u := newGrokSubscriber(t, time.Now().Add(-time.Hour), model.Steps(work, model.Say("ok")))
	u.wantIn(u.ask("--confine", "-w", "hi").Keys, "new-access")
	saved, _ := os.ReadFile(filepath.Join(u.home, grokLogin))
	if !strings.Contains(string(saved), "new-refresh") || u.spent.Load() != 1 {
		t.Errorf("%d tokens were spent, and the login is %s", u.spent.Load(), saved)
	}
	u.spared(settings["grok"])
}

func TestConfinedGrokTakesALoginThatIsRenewedDuringACall(t *testing.T) {
	script := named("grok").waitsForRenewal()
	u := newGrokSubscriber(t, time.Now().Add(8*time.Hour), func(req model.Request) model.Response {
		if len(req.Results) > 0 && !strings.Contains(req.Keys, "new-access") {
			return model.Fail(http.StatusUnauthorized, "expired")
		}
		return script(req)
	})
	u.renewsDuringACall(grokLogin, u.logIn)
	if spent := u.spent.Load(); spent != 1 {
		t.Errorf("%d tokens were spent", spent)
	}
}
