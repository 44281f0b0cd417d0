package codex

import (
	"cmp"
	"path/filepath"

	"agent-team/internal/agent/backend"
	"agent-team/internal/confine"
)

// sandbox leaves the confining to Codex, unless this process is confined already. A worker is then
// bound by what binds us. A consult gets a second ruleset, since the first may be a worker's.
func sandbox(req backend.Request) *confine.Policy {
	policy := *cmp.Or(req.Confine, &confine.Policy{})
	policy.Unenforced = !confine.Inside(req.Env) || req.Mode == backend.Worker || confine.Available() != nil
	return &policy
}

const namespacesFix = "let bwrap make user namespaces: https://developers.openai.com/codex/concepts/sandboxing"

// shelter has our confinement take the place of a sandbox that cannot start, as where user namespaces are restricted.
func shelter(req backend.Request) (*confine.Policy, *backend.Error) {
	if confine.Inside(req.Env) {
		return req.Confine, nil
	}
	fault := sandboxFault(req.OwnEnv())
	if fault == "" {
		return req.Confine, nil
	}
	if err := confine.Available(); err != nil {
		const neither = "codex can run no command: its sandbox cannot start (%s), and %v"
		return nil, backend.Errorf(backend.NotInstalled, neither, fault, err).WithHint(namespacesFix)
	}
	policy := cmp.Or(req.Confine, &confine.Policy{}).Protect(gitFolder(req.Dir))
	policy.Unenforced = false
	if req.Mode == backend.Consult { // its commands would have had no network
		policy = policy.Within(nil)
	}
	return policy, nil
}

// sandboxNotes says when shelter changes what a call may do, or refuses it.
func sandboxNotes(req backend.Request) []backend.Note {
	if confine.Inside(req.Env) || sandboxFault(req.Env) == "" {
		return nil
	}
	text := "codex's own sandbox cannot start here (" + sandboxFault(req.Env) + ")"
	if confine.Available() == nil {
		text += ", so team confines it, and its commands can read its login"
	}
	return []backend.Note{{Topic: backend.Sandbox, Text: text, Fix: namespacesFix}}
}

// sheltered reports whether our confinement stands in for Codex's sandbox in this call.
func sheltered(req backend.Request) bool {
	return req.Confine.Enforced() || confine.Inside(req.Env) && req.Mode == backend.Worker
}

// databases is where a sheltered Codex keeps what it usually puts beside config.toml, in a folder that it cannot write.
func (u user) databases() string { return filepath.Join(u.folder, "confined") }

// state leaves out config.toml, the hooks, the rules and the skills.
func state(env []string) []confine.Place {
	root := readUser(env).folder
	places := confine.StateIn(root, "sessions/", "confined/", "thread-writer-locks/", "tmp/", "auth.json")
	return append(places, confine.Place{Path: filepath.Join(root, "installation_id"), Make: true, File: true})
}
