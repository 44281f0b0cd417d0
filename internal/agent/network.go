package agent

import (
	"fmt"
	"path/filepath"
	"slices"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/catalog"
	"agent-team/internal/confine"
	"agent-team/internal/roster"
)

// Network is what may be reached under the rule and a member's own setting, which is nil for a gate.
// A member's list adds to the rule's, and limits the member where the rule has none.
func Network(rule, own roster.Network) *confine.Network {
	switch {
	case own.IsOpen():
		return nil
	case rule.IsList():
		return confine.Only(slices.Concat(rule, own)...)
	case own.IsList():
		return confine.Only(own...)
	}
	return nil
}

// ConnectionGaps says which limits on connections a run needs and this machine cannot enforce, each with its reason.
func ConnectionGaps(team *roster.Roster, fromOutsider bool, env []string) (gaps []string) {
	rule := team.Rules.Network
	if rule == nil && fromOutsider {
		rule = roster.Network{}
	}
	limited := slices.DeleteFunc(slices.Clone(team.Members), func(m roster.Member) bool {
		return !m.IsEnabled() || m.Backend() == roster.SessionBackend || Network(rule, m.Network) == nil
	})
	hasList := rule.IsList() || len(limited) > 0
	if team.Rules.Confine == roster.ConfineOff {
		if hasList {
			gaps = append(gaps, "the network is open: rules.confine is off")
		}
		return gaps
	}
	policy := confine.Policy{KeepsSecrets: true, Readable: team.Rules.Readable, PassEnv: team.Rules.PassEnv}
	if len(policy.KeyAgents(env)) > 0 && policy.ConnectionsGap() != nil {
		gaps = append(gaps, fmt.Sprintf("members and gates can use your key agents: %v", policy.ConnectionsGap()))
	}
	if hasList && policy.ConnectionsGap() != nil {
		return append(gaps, fmt.Sprintf("the network is open, whatever its list: %v", policy.ConnectionsGap()))
	}
	for _, m := range limited {
		policy.Unenforced = OwnSandbox(m) || !m.Confinable()
		if err := policy.ConnectionsGap(); err != nil {
			gaps = append(gaps, fmt.Sprintf("the network is open to %s, whatever its list: %v", m.Name, err))
		}
	}
	return gaps
}

// withWrappersService lets an external member whose program is one of our wrappers reach that wrapper's service.
// Any other must list its own.
func withWrappersService(req backend.Request, words []string) backend.Request {
	for _, b := range Builtins() {
		service, ok := b.(backend.Served)
		if ok && len(words) > 0 && filepath.Base(words[0]) == catalog.Named(b.Name()).Method() {
			req = req.WithService(service)
		}
	}
	return req
}
