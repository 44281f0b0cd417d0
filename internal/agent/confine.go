package agent

import (
	"errors"
	"slices"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/policy"
	"agent-team/internal/confine"
	"agent-team/internal/home"
	"agent-team/internal/roster"
)

// OwnSandbox reports whether the member's CLI confines its commands itself, whatever the system offers us.
func OwnSandbox(m roster.Member) bool {
	b, _ := Builtin(m) // any other member has none that we know of
	cli, ok := b.(backend.CLI)
	return ok && cli.Sandbox != nil
}

// Unconfinable says why the rules keep the member out of a run, or returns nil.
func Unconfinable(rules roster.Rules, m roster.Member) error {
	if why := rules.Excludes(m); why != "" {
		return errors.New(why)
	}
	return nil
}

// Policy is what the roster asks of every confined command. state is the folder of the worktrees.
// It also keeps the keys and logins that a member's entry names, which only that member gets back.
func Policy(r *roster.Roster, h home.Dir, state string) confine.Policy {
	p := policy.Of(r.Rules, h, state)
	usualLogins := slices.Clone(p.Logins)
	for _, m := range r.Members {
		if m.Endpoint != nil && m.Endpoint.KeyEnv != "" {
			p.Keys = append(p.Keys, m.Endpoint.KeyEnv)
		}
		if len(m.Invoke.Env) > 0 {
			p.Logins = append(p.Logins, confine.Locate(Env(m, nil), usualLogins...)...)
		}
	}
	return p
}
