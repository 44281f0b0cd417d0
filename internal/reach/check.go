package reach

import (
	"context"
	"sync"

	"agent-team/internal/roster"
)

// Checker returns a function that reports, without a model call, why one of the members cannot be
// called: not installed, or not logged in. It asks each CLI once at most, and is safe for concurrent use.
func Checker(ctx context.Context, members []roster.Member, env []string) func(roster.Member) error {
	byMember, byBackend := map[string]func() error{}, map[string]func() error{}
	for _, m := range members {
		once := sync.OnceValue(func() error { return check(ctx, m, env) })
		switch {
		case m.External():
			byMember[m.Name] = once
		case m.Backend() != roster.SessionBackend:
			if byBackend[m.Backend()] == nil {
				byBackend[m.Backend()] = once
			}
			byMember[m.Name] = byBackend[m.Backend()]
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
		return command.Check(env)
	}
	cli, err := Builtin(m)
	if err != nil {
		return err
	}
	return cli.Check(ctx, env)
}
