package codex

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/catalog"
	"agent-team/internal/confine"
)

// settings is what we need to know of config.toml.
type settings struct {
	Model     string
	Store     string `toml:"cli_auth_credentials_store"`
	Provider  string `toml:"model_provider"`
	Providers map[string]struct {
		Key     string            `toml:"env_key"`
		Headers map[string]string `toml:"env_http_headers"`
		Auth    struct {
			Command string
			Args    []string
		}
	} `toml:"model_providers"`

	Workspace struct {
		Network *bool `toml:"network_access"`
	} `toml:"sandbox_workspace_write"`
	Profile  string             `toml:"default_permissions"`
	Profiles map[string]profile `toml:"permissions"`
}

// profile is one of the owner's permission profiles.
type profile struct {
	Extends    string
	Filesystem map[string]any // a path has a word for its access, or a table of the paths in it
	Network    struct {
		Enabled *bool
		Domains map[string]string
	}
}

func (u user) settings() (s settings) {
	_ = toml.Unmarshal([]byte(u.config), &s) // Codex reports a file that is malformed
	return s
}

// profiles lists the owner's profile and those that it extends.
func (s settings) profiles() (list []profile) {
	for name := s.Profile; len(list) < len(s.Profiles); name = s.Profiles[name].Extends {
		chosen, defined := s.Profiles[name]
		if !defined {
			break
		}
		list = append(list, chosen)
	}
	return list
}

// access is Codex's own login and keys, and what the owner's providers name.
func access(req backend.Request) backend.Access {
	s := readUser(req.Env).settings()
	a := backend.AccessOf(catalog.Named("codex"), req)
	a.Limits = s.readLimits(req.Env)
	if req.Endpoint != nil {
		return a
	}
	for _, provider := range s.Providers {
		a.Variables = append(a.Variables, provider.Key)
		for _, name := range provider.Headers {
			a.Variables = append(a.Variables, name)
		}
		if provider.Auth.Command != "" {
			helper := backend.ReadCommand(append([]string{provider.Auth.Command}, provider.Auth.Args...), req.Env)
			a = a.With(helper.Access(req.Env))
		}
	}
	if strings.Contains(s.Provider, "bedrock") {
		a = a.With(backend.AWS(req.Env))
	}
	return a
}

// readLimits are the paths that the owner's profile denies, and those that it opens in them.
func (s settings) readLimits(env []string) (limits backend.Limits) {
	var opened []string
	for _, profile := range s.profiles() {
		for name, access := range profile.Filesystem {
			switch access {
			case "deny", "none":
				limits.Denied = append(limits.Denied, confine.Locate(env, name)...)
			case "read", "write":
				opened = append(opened, confine.Locate(env, name)...)
			}
		}
	}
	for _, path := range opened {
		isAround := func(denied string) bool { return strings.HasPrefix(path, filepath.Clean(denied)+"/") }
		if slices.ContainsFunc(limits.Denied, isAround) {
			limits.Allowed = append(limits.Allowed, path)
		}
	}
	return limits
}

// ownersHosts is the network of the owner's settings, which those of a worker override. A consult has none.
func ownersHosts(req backend.Request) (hosts []string, limited bool) {
	if req.Mode != backend.Worker {
		return nil, false
	}
	s := readUser(req.Env).settings()
	enabled := s.Workspace.Network
	for _, profile := range slices.Backward(s.profiles()) {
		if profile.Network.Enabled != nil {
			enabled = profile.Network.Enabled
		}
		for domain, access := range profile.Network.Domains {
			if access == "allow" {
				hosts = append(hosts, domainForms(domain)...)
			}
		}
	}
	if enabled != nil && !*enabled {
		return nil, true
	}
	if slices.Contains(hosts, "*") {
		return nil, false
	}
	slices.Sort(hosts)
	return slices.Compact(hosts), len(hosts) > 0
}

// domainForms spells out "**.", which to Codex means a domain and all below it.
func domainForms(domain string) []string {
	if parent, both := strings.CutPrefix(domain, "**."); both {
		return []string{parent, "*." + parent}
	}
	return []string{domain}
}
