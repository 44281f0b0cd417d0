package codex

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

const loginHint = "log in with: codex login"

// user is how Codex is set up for whoever makes the call.
type user struct {
	env    []string
	folder string
	config string // the text of config.toml
}

func readUser(env []string) user {
	folder := cmp.Or(proc.Getenv(env, "CODEX_HOME"), filepath.Join(proc.Getenv(env, "HOME"), ".codex"))
	config, _ := os.ReadFile(filepath.Join(folder, "config.toml")) // Codex reports a file that cannot be read
	return user{env, folder, string(config)}
}

// withoutServers returns the setting that turns off the user's MCP servers. Codex has no switch for
// all of them, so they are found by the headings that "codex mcp add" writes.
func (u user) withoutServers() []string {
	var names []string
	for line := range strings.Lines(u.config) {
		rest, ok := strings.CutPrefix(strings.TrimSpace(line), "[mcp_servers.")
		if !ok || rest == "" {
			continue
		}
		ends := ".] "
		if rest[0] == '"' || rest[0] == '\'' {
			ends, rest = rest[:1], rest[1:]
		}
		if end := strings.IndexAny(rest, ends); end > 0 && !slices.Contains(names, rest[:end]) {
			names = append(names, rest[:end])
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{"mcp_servers=" + table(names, "{enabled=false}")}
}

// mayUseKey reports whether a call might be paid for by something other than the stored login.
func (u user) mayUseKey() bool {
	return proc.Getenv(u.env, "CODEX_API_KEY") != "" || strings.Contains(u.config, "model_provider")
}

// subscribes reports whether calls are known to count against a ChatGPT plan.
func (u user) subscribes() bool { return !u.mayUseKey() && u.hasPlan() }

// billing says who pays when a key hides a plan.
func billing(req backend.Request) []backend.Note {
	const key = "CODEX_API_KEY"
	if req.Endpoint != nil || !proc.AnySet(req.Env, key) || !readUser(req.Env).hasPlan() {
		return nil
	}
	return []backend.Note{backend.KeyHidesLogin("the account of "+key, "ChatGPT plan", backend.UnsetFix(key))}
}

// usesKeyring reports whether the login may be in the system's keyring.
func (u user) usesKeyring() bool {
	store := u.settings().Store
	return store == "keyring" || store == "auto"
}

// hasPlan asks Codex only about a login in the keyring, which nothing else can read.
func (u user) hasPlan() bool {
	if u.usesKeyring() {
		said, _ := askOnce(proc.Unsetenv(u.env, "CODEX_API_KEY"), "login", "status")
		return strings.Contains(said, "Logged in using ChatGPT")
	}
	data, _ := os.ReadFile(filepath.Join(u.folder, "auth.json"))
	auth := gjson.ParseBytes(data)
	if mode := auth.Get("auth_mode"); mode.Exists() {
		return mode.Str == "chatgpt"
	}
	return auth.Get("tokens").IsObject() && auth.Get("OPENAI_API_KEY").Str == ""
}

// login does not take "Not logged in" at its word, because Codex says so even when a key or another provider would work.
func login(answer string, env []string) error {
	otherwise := readUser(env).mayUseKey() || proc.AnySet(env, "OPENAI_API_KEY", "CODEX_ACCESS_TOKEN") || exists("/etc/codex")
	if otherwise || !strings.Contains(answer, "Not logged in") {
		return nil
	}
	return backend.Errorf(backend.LoggedOut, "codex is not logged in").WithHint(loginHint)
}
