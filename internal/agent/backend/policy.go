package backend

import (
	"path/filepath"
	"slices"

	"agent-team/internal/agent/catalog"
	"agent-team/internal/confine"
	"agent-team/internal/home"
	"agent-team/internal/roster"
)

// CommonPolicy is what the rules ask of every confined command. state is the folder of the worktrees.
// It keeps every CLI's login, key and conversations: a backend gives its own back, with Request.WithAccess.
func CommonPolicy(rules roster.Rules, h home.Dir, state string) confine.Policy {
	policy := confine.Policy{
		Writable: rules.Writable, Protected: []string{string(h), state}, Private: state,
		KeepsSecrets: true, Readable: rules.Readable, PassEnv: rules.PassEnv, Keys: []string{EndpointKey},
		// Other runs have transcripts, and copies of other projects' .env files.
		Hidden: []string{h.Runs(), h.Logs(), h.Channels(), filepath.Join(state, "worktrees")},
	}
	for _, about := range catalog.All() {
		policy.Keys = append(policy.Keys, about.Keys...)
		for _, path := range slices.Concat(about.Logins, about.Conversations) {
			policy.Logins = append(policy.Logins, path.Forms()...)
		}
	}
	return policy
}
