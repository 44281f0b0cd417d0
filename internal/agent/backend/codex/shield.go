package codex

import (
	"strings"

	"agent-team/internal/agent/backend"
)

// keepsSecrets reports whether the call needs a permission profile, since no --sandbox can hide a file.
func keepsSecrets(req backend.Request) bool { return req.Confine != nil && req.Confine.KeepsSecrets }

// permissions are the flags for a profile under which commands write these paths, and read what the shield leaves
// them. Given as a flag, it wins over the user's sandbox_mode.
func permissions(req backend.Request, writable []string) []string {
	rules := []string{`":root"="read"`}
	named := map[string]bool{}
	add := func(paths []string, access string) {
		for _, path := range paths {
			if !named[path] { // TOML takes no key twice
				rules, named[path] = append(rules, quote(path)+"="+quote(access)), true
			}
		}
	}
	add(writable, "write")
	add(req.Shield.Sight.Denied(), "none") // the word for "deny" that old versions know too
	network := "false"
	if req.Mode == backend.Worker {
		network = "true" // without it a test cannot even listen on loopback
	}
	return overrides(
		"default_permissions=agent-team",
		"permissions.agent-team={network={enabled="+network+"},filesystem={"+strings.Join(rules, ",")+"}}",
	)
}

// withoutKeys empties the variables that only Codex needs. A list of those to exclude would replace the user's own.
func withoutKeys(req backend.Request) []string {
	if len(req.Shield.Variables) == 0 {
		return nil
	}
	return overrides("shell_environment_policy.set=" + table(req.Shield.Variables, `""`))
}
