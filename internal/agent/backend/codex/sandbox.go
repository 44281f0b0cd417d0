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

// sheltered reports whether our confinement stands in for Codex's sandbox in this call.
func sheltered(req backend.Request) bool {
	return confine.Inside(req.Env) && (req.Mode == backend.Worker || req.Confine.Enforced())
}

// databases is where a sheltered Codex keeps what it usually puts beside config.toml, in a folder that it cannot write.
func (u user) databases() string { return filepath.Join(u.folder, "confined") }

// state leaves out config.toml, the hooks, the rules and the skills.
func state(env []string) []confine.Place {
	root := readUser(env).folder
	places := confine.StateIn(root, "sessions/", "confined/", "thread-writer-locks/", "tmp/", "auth.json")
	return append(places, confine.Place{Path: filepath.Join(root, "installation_id"), Make: true, File: true})
}
