package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

const (
	loginHint = "log in with: claude auth login"
	apiKey    = "ANTHROPIC_API_KEY"
	baseURL   = "ANTHROPIC_BASE_URL"
)

// meters are the variables that have calls billed by use, although the CLI reports no API key. It prefers them in this order.
var meters = []string{"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "ANTHROPIC_AUTH_TOKEN"}

// account is who pays for a call.
type account struct {
	settings
	env      []string // as the CLI has it once it has read the settings, without a declined key
	declined bool     // the user told the CLI not to use the API key, which it forgets when it runs unattended
}

func accountOf(env []string, s settings) account {
	a := account{settings: s, env: env}
	for name, set := range s.env {
		a.env = proc.Setenv(a.env, name+"="+set.value)
	}
	if key := strings.TrimSpace(proc.Getenv(a.env, apiKey)); key != "" {
		const remembered = 20 // characters, at the key's end
		end := key[max(0, len(key)-remembered):]
		rejected := answers(env).Get("customApiKeyResponses.rejected").Array()
		a.declined = slices.ContainsFunc(rejected, func(answer gjson.Result) bool { return answer.Str == end })
	}
	if a.declined {
		a.env = proc.Unsetenv(a.env, apiKey)
	}
	return a
}

// usualAccount is that of the owner's checkout, or of no project.
func usualAccount(env []string) account { return accountOf(env, readSettings(settingsFiles(env, ""))) }

// key names the variable or the setting that the CLI prefers to a subscription, or is "".
func (a account) key() string {
	for _, name := range append(slices.Clone(meters), apiKey) {
		if isOn(proc.Getenv(a.env, name)) {
			return name
		}
	}
	if a.commands[keyHelper].value != "" {
		return keyHelper
	}
	return ""
}

// keyed reports whether the CLI has no need of its stored login.
func (a account) keyed() bool { return a.key() != "" || proc.AnySet(a.env, "CLAUDE_CODE_OAUTH_TOKEN") }

// metered reports whether what a call costs is money, and not a share of a plan. A gateway may charge for any login.
func (a account) metered() bool { return a.key() != "" || a.settings.env[baseURL].value != "" }

// subscribes reports whether a plan is logged in. On macOS the login is in the keychain, and only its account is on record.
func (a account) subscribes() bool {
	return proc.AnySet(a.env, "CLAUDE_CODE_OAUTH_TOKEN") || storedLogin(a.env).Exists() || answers(a.env).Get("oauthAccount").IsObject()
}

func storedLogin(env []string) gjson.Result {
	return readJSON(filepath.Join(configDir(env), ".credentials.json")).Get("claudeAiOauth")
}

// billing says who pays when a key hides a subscription.
func (a account) billing() []backend.Note {
	key := a.key()
	if key == "" || !a.subscribes() {
		return nil
	}
	payer, fix := "the account of "+key, backend.UnsetFix(key)
	if file := cmp.Or(a.settings.env[key], a.commands[key]).file.path; file != "" {
		payer, fix = payer+" in "+file, "remove it there"
	}
	return []backend.Note{backend.KeyHidesLogin(payer, "Claude subscription", fix)}
}

// login reads the answer of a CLI that was asked outside the project, and that counts a declined key as a login.
func login(stdout string, env []string) error {
	a := usualAccount(env)
	switch {
	case a.keyed():
		return nil
	case a.declined && !a.subscribes():
		return backend.Errorf(backend.LoggedOut, "claude is not logged in, and you told it not to use the key in %s", apiKey).
			WithHint("%s", a.loginHint())
	case gjson.Get(stdout, "loggedIn").Type == gjson.False:
		return backend.Errorf(backend.LoggedOut, "claude is not logged in").WithHint(loginHint)
	}
	return nil
}

// loginHint is the way out when the service refuses the account.
func (a account) loginHint() string {
	switch key := a.key(); {
	case key != "":
		return "check " + key + ", which is used in place of a login; or remove it, and " + loginHint
	case a.declined:
		return loginHint + ", or accept the key under /config in Claude Code"
	}
	return loginHint
}
