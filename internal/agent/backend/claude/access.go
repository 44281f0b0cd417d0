package claude

import (
	"runtime"
	"slices"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/catalog"
	"agent-team/internal/confine"
	"agent-team/internal/proc"
	"agent-team/internal/sanitize"
)

// access is the CLI's own login and keys, those of the cloud that serves its model, and what its settings name.
func access(req backend.Request) backend.Access {
	c := newCall(req)
	a := backend.AccessOf(catalog.Named("claude"), req)
	a.Variables = append(a.Variables, "CLAUDE_CODE_CLIENT_*", "CLAUDE_CODE_API_KEY_*")
	a.Limits = c.readLimits()
	for name, set := range c.settings.env {
		// What else a project sets, it sets for its commands.
		if set.file.scope != projectScope || startsWithAny(name, slices.Concat(serviceVariables, routeVariables)) {
			a.Loads = append(a.Loads, name)
		}
	}
	if req.Endpoint != nil {
		return a
	}
	if runtime.GOOS == "darwin" {
		a.Files = append(a.Files, confine.Locate(req.Env, "~/Library/Keychains")...)
	}
	for _, command := range c.settings.commands {
		if command.file.scope != projectScope || c.trusted() {
			a.Variables = append(a.Variables, backend.Named(command.value, req.Env)...)
		}
	}
	env := c.account.env
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		service, chooses := strings.CutPrefix(name, "CLAUDE_CODE_USE_")
		if cloud := clouds[service]; chooses && cloud != nil && isOn(value) {
			a = a.With(cloud(env))
		}
	}
	return a
}

// clouds are keyed by the end of the variable that chooses each.
var clouds = map[string]func(env []string) backend.Access{
	"BEDROCK": backend.AWS, "MANTLE": backend.AWS, "ANTHROPIC_AWS": backend.AWS,
	"VERTEX": backend.GoogleCloud, "FOUNDRY": backend.Azure,
}

func isOn(value string) bool { return value != "" && value != "0" && value != "false" }

// shellPrefix names a program that the CLI hands each command and each hook, as one argument.
const shellPrefix = "CLAUDE_CODE_SHELL_PREFIX"

// shield keeps the CLI's tools from its login and from its own environment, and a worker's commands too.
func (c *call) shield() error {
	if c.Confine == nil || !c.Confine.KeepsSecrets {
		return nil
	}
	deny := &c.overlay.Permissions.Deny
	*deny = append(*deny, "Read(//proc/**)")
	hidden := c.Shield.Files
	if c.overlay.holdsKey && c.Confine.Private != "" {
		hidden = append(slices.Clone(hidden), backend.KeysDir(c.Confine.Private))
	}
	for _, path := range hidden {
		*deny = append(*deny, "Read(/"+path+")", "Read(/"+path+"/**)")
	}
	if c.Shield.Dir() == "" {
		return nil
	}
	script, err := backend.WriteScript(c.Shield.Dir(), "prefix", c.Shield.Exec(c.commandRunner()...))
	c.overlay.Env[shellPrefix] = script
	return err
}

// commandRunner returns the words that run a command as the CLI would have: in its shell, or by the owner's own prefix.
func (c *call) commandRunner() []string {
	if own := proc.Getenv(c.account.env, shellPrefix); own != "" {
		program, flags := own, ""
		if at := strings.LastIndex(own, " -"); at > 0 {
			program, flags = own[:at], own[at:]
		}
		return []string{"/bin/sh", "-c", "exec " + sanitize.ShellWord(program) + flags + ` "$@"`, "sh"}
	}
	shell, err := backend.FindShell(c.account.env, "CLAUDE_CODE_SHELL", "SHELL")
	if err != nil {
		shell = "/bin/sh" // it can still run the hooks
	}
	return []string{shell, "-c"}
}
