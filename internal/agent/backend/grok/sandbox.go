package grok

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"agent-team/internal/agent/backend"
	"agent-team/internal/confine"
	"agent-team/internal/proc"
)

// noSandbox is the variable that turns off the CLI's own sandbox, with which a confined CLI would not start.
const noSandbox = "GROK_SANDBOX=off"

// sandbox is a profile of the CLI's own sandbox. It is zero for none.
type sandbox struct {
	Extends   string // the built-in profile
	NoNetwork *bool  `toml:"restrict_network"`
	Deny      []string
	ReadOnly  []string `toml:"read_only"`
	ReadWrite []string `toml:"read_write"`
}

// sandboxOf returns the profile that the owner chose, if the call turns it off.
func sandboxOf(req backend.Request) sandbox {
	if !req.Confined() {
		return sandbox{}
	}
	h := homeOf(req.Env)
	var config struct{ Sandbox struct{ Profile string } }
	_ = toml.Unmarshal([]byte(h.read("config.toml")), &config) // the CLI reports a file that is malformed
	name := cmp.Or(proc.Getenv(req.Env, "GROK_SANDBOX"), config.Sandbox.Profile, "off")
	switch name {
	case "off":
		return sandbox{}
	case "workspace", "devbox", "read-only", "strict":
		return sandbox{Extends: name}
	}
	checkout := cmp.Or(backend.OwnerOf(req.Env).Checkout, req.Dir)
	projects, _ := os.ReadFile(filepath.Join(checkout, ".grok", "sandbox.toml")) // most have none
	for _, text := range []string{h.read("sandbox.toml"), string(projects)} {
		var file struct{ Profiles map[string]sandbox }
		_ = toml.Unmarshal([]byte(text), &file)
		if custom, defined := file.Profiles[name]; defined {
			custom.Extends = cmp.Or(custom.Extends, "workspace")
			return custom
		}
	}
	return sandbox{Extends: "workspace"}
}

// readLimits takes "strict", which reads only the project and the system, to deny the home.
func (s sandbox) readLimits(req backend.Request) backend.Limits {
	limits := backend.Limits{Denied: confine.Locate(req.Env, s.Deny...)}
	if s.Extends == "strict" {
		limits.Denied = append(limits.Denied, proc.Getenv(req.Env, "HOME"))
		limits.Allowed = confine.Locate(req.Env, append(s.ReadOnly, s.ReadWrite...)...)
	}
	return limits
}

// ownersHosts is the empty list where the owner's profile closes the network of commands. The CLI has no list.
func ownersHosts(req backend.Request) (hosts []string, limited bool) {
	s := sandboxOf(req)
	limited = s.Extends == "read-only" || s.Extends == "strict"
	if s.NoNetwork != nil {
		limited = *s.NoNetwork
	}
	return nil, limited && req.Mode == backend.Worker
}

func notes(req backend.Request) []backend.Note {
	if sandboxOf(req).Extends == "" {
		return nil
	}
	return []backend.Note{backend.SandboxOff("grok", backend.LimitsKept)}
}
