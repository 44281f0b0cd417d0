package claude

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/catalog"
	"agent-team/internal/proc"
	"agent-team/internal/sanitize"
	"agent-team/internal/secret"
)

// How the variables start that choose the service, the credential and the model, and those that say how to reach them.
// No other is taken from a project: PATH or NODE_OPTIONS would have a consult run the project's code.
var (
	serviceVariables = []string{"ANTHROPIC_", "CLAUDE_CODE_USE_", "CLAUDE_CODE_SKIP_", "CLAUDE_CODE_OAUTH_TOKEN"}
	routeVariables   = []string{
		"AWS_", "AZURE_", "CLOUD_ML_", "GCLOUD_", "GOOGLE_", "VERTEX_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY",
		"NODE_EXTRA_CA_CERTS", "CLAUDE_CODE_CLIENT_", "CLAUDE_CODE_API_KEY_", "CLAUDE_CODE_DISABLE_EXPERIMENTAL_",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_", "DISABLE_", "API_TIMEOUT_MS",
	}
)

func startsWithAny(name string, starts []string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(strings.ToUpper(name), start) })
}

// connect sends the call where the project's settings say, which a consult does not load and a worktree may lack.
// A project that the user has not trusted gets no command run, and cannot have the user's login sent to another machine.
func (c *call) connect() *backend.Error {
	if c.settings.model.file.scope == projectScope {
		c.overlay.Model = c.settings.model.value
	}
	for name, set := range c.settings.env {
		switch {
		case set.file.scope != projectScope:
		case startsWithAny(name, serviceVariables) && isRemote(set.value) && !c.trusted():
			return backend.Errorf(backend.Refused, "%s sets %s, and Claude Code was never told to trust this folder", set.file.path, name).
				WithHint("if your login and the code may go to that address, start claude here once and trust the folder")
		case startsWithAny(name, serviceVariables), startsWithAny(name, routeVariables) && c.trusted():
			c.setVariable(name, set.value)
		}
	}
	for key, command := range c.settings.commands {
		if command.file.scope == projectScope && command.value != "" && c.trusted() {
			// In the checkout, so that a script that it names is not the one in the tree being judged.
			*c.overlay.command(key) = new("cd " + sanitize.ShellWord(command.file.root) + " && " + command.value)
		}
	}
	if c.account.declined {
		c.overlay.Env[apiKey] = ""
	}
	return nil
}

// setVariable keeps a key out of the overlay's file where it can. The shield keeps the variable from commands.
// Only the overlay outranks a value in the user's own settings, and gets past a confinement that withholds the name.
func (c *call) setVariable(name, value string) {
	entry := name + "=" + value
	isKey := value != "" && (slices.Contains(catalog.Named("claude").Keys, name) || secret.IsVariable(name, value))
	users := readJSON(filepath.Join(configDir(c.Env), "settings.json"))
	isOutranked := users.Get("env."+name).Exists() || answers(c.Env).Get("env."+name).Exists()
	isWithheld := c.Confine != nil && slices.Contains(c.Confine.Withheld(proc.Setenv(c.Env, entry)), name)
	if isKey && !isOutranked && !isWithheld {
		c.launch.Env = append(c.launch.Env, entry)
		return
	}
	c.overlay.Env[name] = value
	c.overlay.holdsKey = c.overlay.holdsKey || isKey
}

// trusted reports whether the project may run commands: as it does for a worker and in a run, or as the user told the CLI.
func (c *call) trusted() bool {
	if c.Mode == backend.Worker || c.owner.Checkout != "" {
		return true
	}
	projects := answers(c.Env).Get("projects").Map()
	return slices.ContainsFunc(backend.Ancestors(c.Dir), func(folder string) bool {
		return projects[folder].Get("hasTrustDialogAccepted").Bool()
	})
}

// isRemote reports whether value may be the address of another machine.
func isRemote(value string) bool {
	address, err := url.Parse(value)
	if err != nil || address.Host == "" {
		return strings.HasPrefix(strings.ToLower(strings.TrimSpace(value)), "http") // the CLI reads more forms than Go does
	}
	return !backend.OnThisMachine(address.Hostname())
}

// connectToEndpoint sends the call to the member's own server, with no credential but that server's key.
func (c *call) connectToEndpoint() *backend.Error {
	credentials := append([]string{apiKey, "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS", baseURL}, meters...)
	for _, name := range append(credentials, keyHelper) {
		for _, set := range []setting{c.settings.env[name], c.settings.commands[name]} {
			if set.file.scope == managedScope {
				return backend.Errorf(backend.Refused, "%s sets %s, so claude cannot use another endpoint", set.file.path, name)
			}
		}
	}
	env := c.overlay.Env
	for _, name := range credentials {
		env[name] = ""
	}
	env[baseURL] = strings.TrimSuffix(strings.TrimSuffix(c.Endpoint.URL, "/"), "/v1") // the CLI adds that
	// The CLI asks this model for its own small jobs.
	env["ANTHROPIC_DEFAULT_HAIKU_MODEL"] = c.Model
	env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
	// The key stays out of the overlay, whose file any command can read. The shield keeps the variable from them.
	c.launch.Env = append(c.launch.Env, backend.EndpointKey+"="+c.Endpoint.Key(c.Env))
	c.overlay.KeyHelper = new(`printf %s "$` + backend.EndpointKey + `"`)
	return nil
}
