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

// Checker finds out, without a model call, whether members can be called. It is safe for concurrent
// use, and asks a CLI once for all members that would start it alike.
type Checker struct {
	byMember map[string]func() (version string, trouble error)
}

// NewChecker starts no CLI before it is asked. The settings of the project in dir count.
func NewChecker(ctx context.Context, members []roster.Member, env []string, dir string) Checker {
	env = InProject(env, dir)
	byMember, byStart := map[string]func() (string, error){}, map[string]func() (string, error){}
	for _, m := range members {
		once := sync.OnceValues(func() (string, error) { return check(ctx, m, env) })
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
	return Checker{byMember}
}

// Examine returns the version of the member's CLI, if it names one, and the member's Trouble.
func (c Checker) Examine(m roster.Member) (version string, trouble error) {
	if once := c.byMember[m.Name]; once != nil {
		return once()
	}
	return "", nil
}

// Trouble says why the member cannot be called: not installed, too old, or not logged in.
func (c Checker) Trouble(m roster.Member) error {
	_, trouble := c.Examine(m)
	return trouble
}

func check(ctx context.Context, m roster.Member, env []string) (version string, trouble error) {
	if m.External() {
		command, err := externalCommand(m, env)
		if err != nil {
			return "", err
		}
		return "", command.Check(Env(m, env))
	}
	cli, err := Builtin(m)
	if err != nil {
		return "", err
	}
	env = Env(m, env)
	if m.Endpoint != nil {
		version, err = backend.CheckVersion(ctx, cli, env)
		if failure, ok := errors.AsType[*backend.Error](err); ok {
			return version, noCarrier(m, failure)
		}
		return version, checkEndpoint(ctx, *endpointOf(m), env)
	}
	var outdated error
	var asking sync.WaitGroup
	asking.Go(func() { version, outdated = backend.CheckVersion(ctx, cli, env) })
	login := cli.Check(ctx, env)
	if backend.ClassOf(login) == backend.LoggedOut && backend.InHostSandbox(env) {
		login = backend.Errorf(backend.LoggedOut, "%s, which hides the logins; %s", backend.HostSandboxCause, backend.HostSandboxHint)
	}
	asking.Wait()
	return version, cmp.Or(outdated, login)
}
