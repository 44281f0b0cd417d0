// Package policy turns the roster's rules into the policy that all confined commands start from.
package policy

import (
	"path/filepath"
	"slices"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/catalog"
	"agent-team/internal/confine"
	"agent-team/internal/home"
	"agent-team/internal/roster"
)

// Of is what the rules ask of every confined command. state is the folder of the worktrees.
// It keeps every CLI's login, key and conversations: a backend gives its own back, with Request.WithAccess.
func Of(rules roster.Rules, h home.Dir, state string) confine.Policy {
	p := confine.Policy{
		Writable: rules.Writable, Protected: []string{string(h), state}, Private: state,
		KeepsSecrets: true, Readable: rules.Readable, PassEnv: rules.PassEnv, Keys: []string{backend.EndpointKey},
		// Other runs have transcripts, and copies of other projects' .env files.
		Hidden: append(home.FormerWorktrees(), h.Runs(), h.Logs(), h.Channels(), filepath.Join(state, "worktrees")),
	}
	p.Hidden = append(p.Hidden, backend.KeysDir(state))
	if rules.Network.IsList() {
		p.Network = confine.Only(rules.Network...)
	}
	for _, about := range catalog.Agents() {
		p.Keys = append(p.Keys, about.Keys...)
		for _, path := range slices.Concat(about.Logins, about.Conversations) {
			p.Logins = append(p.Logins, path.Forms()...)
		}
	}
	return p
}
