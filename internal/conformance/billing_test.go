package conformance

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

// subscribe gives the user a stored login to Claude in place of the key.
func (u *user) subscribe() {
	if runtime.GOOS == "darwin" {
		u.t.Skip("on macOS the login is in the keychain")
	}
	u.env = proc.Unsetenv(u.env, "ANTHROPIC_API_KEY")
	u.writeHome(claudeLogin, fmt.Sprintf(`{"claudeAiOauth": {"accessToken": "plan-token", "refreshToken": "r", "expiresAt": %d,
		"scopes": ["user:inference"], "subscriptionType": "max"}}`, time.Now().Add(100*time.Hour).UnixMilli()))
}

func TestWhoIsBilled(t *testing.T) {
	const key = "sk-ant-dummy-0123456789abcdefghijKLMN"
	tests := []struct {
		name       string
		setUp      func(u *user)
		pays, note string
	}{
		{"the plan", func(*user) {}, "plan-token", ""},
		{"an exported key", func(u *user) { u.setenv("ANTHROPIC_API_KEY=" + key) }, key, "unset ANTHROPIC_API_KEY"},
		{"a declined key", func(u *user) {
			u.setenv("ANTHROPIC_API_KEY=" + key)
			u.writeHome(".claude.json", fmt.Sprintf(`{"customApiKeyResponses": {"rejected": [%q]}}`, key[len(key)-20:]))
		}, "plan-token", ""},
		{"a gateway in settings", func(u *user) { u.writeHome(claudeSettings, claudeGateway(u.server.URL)) }, "gateway-key", "ANTHROPIC_AUTH_TOKEN in "},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			u := named("claude").real(t, model.Steps(pass))
			u.subscribe()
			tt.setUp(u)
			u.commit()
			u.judges(u.wrapper.invoke(), "echo new >file")
			billing := gjson.Get(u.team("doctor", "--json").stdout, `findings.#(check=="billing")`).Raw
			for _, said := range []string{billing, u.run("hi").stderr, u.done()} {
				if u.wantIn(said, tt.note); strings.Contains(said, "billed to") != (tt.note != "") || strings.Contains(said, key) {
					t.Errorf("it said: %s", said)
				}
			}
			if keys := strings.TrimPrefix(u.last().Keys, "Bearer "); keys != tt.pays {
				t.Errorf("paid with %q, want %q", keys, tt.pays)
			}
			if status := u.team("status").stdout; strings.Contains(status, "API-equivalent") != (tt.pays == "plan-token") {
				t.Errorf("the status:\n%s", status)
			}
		})
	}
}

func TestCodexKeyThatHidesAPlan(t *testing.T) {
	t.Parallel()
	u := named("codex").real(t, byPrompt(nil))
	u.writeHome(".codex/auth.json", `{"auth_mode": "chatgpt"}`)
	u.setenv("CODEX_API_KEY=dummy")
	u.judges(u.wrapper.invoke(), "")
	u.wantIn(u.team("doctor").stdout, "billed to the account of CODEX_API_KEY", "ChatGPT plan", "unset CODEX_API_KEY")
}

// No keyring can be had here, so the real CLI answers from a login that only it is shown.
func TestCodexKeyThatHidesAPlanInTheKeyring(t *testing.T) {
	t.Parallel()
	u := named("codex").real(t, byPrompt(nil))
	keyring := testkit.TempDir(t)
	const token = "e30.e30.c2ln" // the least that has the shape of a JWT
	testkit.WriteFile(t, filepath.Join(keyring, "auth.json"),
		`{"auth_mode": "chatgpt", "tokens": {"id_token": "`+token+`", "access_token": "a", "refresh_token": "r"}}`)
	u.writeHome(".codex/config.toml", u.server.CodexConfig()+`cli_auth_credentials_store = "auto"`)
	script := `[ "$1" != login ] || export CODEX_HOME=` + keyring + "\nexec " + testkit.Agent(t, "codex") + ` "$@"`
	u.setenv("CODEX_API_KEY=dummy", "CODEX_ASK_BIN="+testkit.Script(t, script))
	u.wantIn(u.run("hi").stderr, "billed to the account of CODEX_API_KEY", "ChatGPT plan")
}
