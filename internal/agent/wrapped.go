package agent

import (
	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/catalog"
	"agent-team/internal/confine"
	"agent-team/internal/home"
)

// wrapped is what an external member needs: what its command names, and what those of our wrappers need that it calls.
type wrapped struct {
	home    home.Dir
	command backend.CommandLine
}

func (w wrapped) agents() (called []backend.Builtin) {
	for _, b := range Builtins() {
		if about := catalog.Named(b.Name()); w.command.Calls(about) {
			called = append(called, withAgent(b, about.Agent))
		}
		for _, other := range w.others(b) {
			called = append(called, withAgent(b, other.Agent))
		}
	}
	return called
}

// others lists those of the backend's other agents that the command may start.
func (w wrapped) others(b backend.Builtin) (called []catalog.About) {
	for _, other := range catalog.Named(b.Name()).Others {
		if w.command.Calls(other) {
			called = append(called, other)
		}
	}
	return called
}

// State implements backend.Stateful. It leaves out the rest of the home, with the roster and the journals.
func (w wrapped) State(env []string) []confine.Place {
	places := []confine.Place{{Path: w.home.Channels(), Make: true}, {Path: w.home.Logs(), Make: true}}
	for _, agent := range w.agents() {
		_, missing := agent.Locate(env)
		for _, place := range agent.State(env) {
			place.Make = place.Make && missing == nil
			places = append(places, place)
		}
	}
	return places
}

// Access implements backend.Stateful.
func (w wrapped) Access(req backend.Request) backend.Access {
	a := w.command.Access(req.Env)
	for _, agent := range w.agents() {
		a = a.With(agent.Access(req))
	}
	// The command may start an agent that is not on PATH under its usual name.
	for _, b := range Builtins() {
		for _, other := range w.others(b) {
			a = a.With(backend.AccessOf(other, req))
		}
	}
	return a
}

// keepLogins renews the logins of the CLIs that the member calls, which cannot do so inside its confinement.
func (w wrapped) keepLogins(req backend.Request) (stop func()) {
	var stops []func()
	for _, agent := range w.agents() {
		if cli, ok := agent.(backend.CLI); ok {
			stops = append(stops, cli.KeepLogin(req))
		}
	}
	return func() {
		for _, stop := range stops {
			stop()
		}
	}
}
