package agent

import (
	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/backend/acp"
	"agent-team/internal/agent/backend/claude"
	"agent-team/internal/agent/backend/codex"
	"agent-team/internal/agent/backend/gemini"
	"agent-team/internal/agent/backend/grok"
	"agent-team/internal/agent/catalog"
	"agent-team/internal/roster"
)

// Builtins is the one list of the backends that team links. The help names them in this order.
func Builtins() []backend.Builtin {
	return []backend.Builtin{
		claude.New(),
		codex.New(),
		gemini.New(),
		grok.New(),
		acp.New(""),
	}
}

// Methods names the Builtins as a roster does.
func Methods() (methods []string) {
	for _, b := range Builtins() {
		methods = append(methods, catalog.Named(b.Name()).Method())
	}
	return methods
}

// Builtin returns the in-process backend that reaches the member.
func Builtin(m roster.Member) (backend.Builtin, error) {
	for _, b := range Builtins() {
		if b.Name() == m.Backend() {
			return withAgent(b, m.Invoke.Agent), nil
		}
	}
	return nil, backend.Errorf(backend.NotInstalled, "this build has no %s backend", m.Backend())
}

func withAgent(b backend.Builtin, agent string) backend.Builtin {
	if generic, ok := b.(backend.Generic); ok {
		return generic.WithAgent(agent)
	}
	return b
}
