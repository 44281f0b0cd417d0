package agent

import (
	"errors"
	"path/filepath"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/catalog"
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

// wrapperState is what an external member needs if it is built on our wrappers, which cannot be told from outside.
type wrapperState struct{ home home.Dir }

// State implements backend.Stateful. It leaves out the rest of the home, with the roster and the journals.
func (w wrapperState) State(env []string) []confine.Place {
	places := []confine.Place{{Path: w.home.Channels(), Make: true}, {Path: w.home.Logs(), Make: true}}
	for _, b := range Builtins() {
		agent := withAgent(b, catalog.Named(b.Name()).Agent)
		_, missing := agent.Locate(env)
		for _, place := range agent.State(env) {
			place.Make = place.Make && missing == nil
			places = append(places, place)
		}
	}
	return places
}

// Policy is what the rules ask of every confined command. state is the folder of the worktrees.
func Policy(rules roster.Rules, h home.Dir, state string) confine.Policy {
	return confine.Policy{
		Writable: rules.Writable, Protected: []string{string(h), state},
		KeepsSecrets: true, Readable: rules.Readable, PassEnv: rules.PassEnv,
		Network: Network(rules.Network, nil),
		// Other runs have transcripts, and copies of other projects' .env files.
		Hidden: []string{h.Runs(), h.Logs(), h.Channels(), filepath.Join(state, "worktrees")},
	}
}
