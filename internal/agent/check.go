package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"agent-team/internal/agent/backend"
	"agent-team/internal/roster"
)

// Checker returns a function that reports, without a model call, why one of the members cannot be
// called: not installed, too old, or not logged in. It is safe for concurrent use, and asks a CLI
// once for all members that would start it alike. The settings of the project in dir count.
func Checker(ctx context.Context, members []roster.Member, env []string, dir string) func(roster.Member) error {
	env = InProject(env, dir)
	byMember, byStart := map[string]func() error{}, map[string]func() error{}
	for _, m := range members {
		once := sync.OnceValue(func() error { return check(ctx, m, env) })
		switch {
		case m.External():
			byMember[m.Name] = once
		case m.Backend() != roster.SessionBackend:
			start := fmt.Sprintf("%s %q %v %q", m.Backend(), m.Invoke.Agent, m.Endpoint, Env(m, env))
			if byStart[start] == nil {
				byStart[start] = once
			}
			byMember[m.Name] = byStart[start]
		}
	}
	return func(m roster.Member) error {
		if once := byMember[m.Name]; once != nil {
			return once()
		}
		return nil
	}
}

func check(ctx context.Context, m roster.Member, env []string) error {
	if m.External() {
		command, err := externalCommand(m, env)
		if err != nil {
			return err
		}
		return command.Check(Env(m, env))
	}
	cli, err := Builtin(m)
	if err != nil {
		return err
	}
	env = Env(m, env)
	if m.Endpoint != nil {
		if failure, ok := errors.AsType[*backend.Error](backend.CheckVersion(ctx, cli, env)); ok {
			return noCarrier(m, failure)
		}
		return checkEndpoint(ctx, *endpointOf(m), env)
	}
	outdated := make(chan error)
	go func() { outdated <- backend.CheckVersion(ctx, cli, env) }()
	login := cli.Check(ctx, env)
	if backend.ClassOf(login) == backend.LoggedOut && backend.InHostSandbox(env) {
		login = backend.Errorf(backend.LoggedOut, "%s, which hides the logins; %s", backend.HostSandboxCause, backend.HostSandboxHint)
	}
	return cmp.Or(<-outdated, login)
}
