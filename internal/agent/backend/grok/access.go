package grok

import (
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/catalog"
	"agent-team/internal/proc"
	"agent-team/internal/secret"
)

// Access is the CLI's own login and keys, and what its settings and its command for a token name.
func Access(req backend.Request) backend.Access {
	h := homeOf(req.Env)
	a := backend.AccessOf(catalog.Named("grok"), req)
	command := proc.Getenv(req.Env, "GROK_AUTH_PROVIDER_COMMAND")
	settings := h.read("config.toml") + "\n" + h.read("managed_config.toml") + "\n" + command
	a.Variables = append(append(a.Variables, "GROK_*"), backend.Named(settings, req.Env)...)
	a.Files = append(a.Files, claudesRules(req.Env)...)
	a.Limits = sandboxOf(req).readLimits(req)
	return a
}

// claudesRules lists Claude Code's settings, whose rules the CLI obeys too, unless they hold a key.
func claudesRules(env []string) []string {
	file := filepath.Join(proc.Getenv(env, "HOME"), ".claude", "settings.json")
	text, _ := os.ReadFile(file) // a missing file holds no key
	for name, value := range gjson.GetBytes(text, "env").Map() {
		if secret.IsVariable(name, value.String()) {
			return nil
		}
	}
	return []string{file}
}

// shieldTools returns the flags that keep the CLI's own tools from what the shield keeps from its commands.
func shieldTools(req backend.Request) (args []string) {
	if req.Confine == nil || !req.Confine.KeepsSecrets {
		return nil
	}
	args = []string{"--deny", "Read(/proc/**)"}
	for _, path := range req.Shield.Files {
		args = append(args, "--deny", "Read("+path+")")
	}
	return args
}
