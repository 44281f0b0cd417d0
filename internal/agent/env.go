package agent

import (
	"maps"
	"slices"

	"agent-team/internal/proc"
	"agent-team/internal/roster"
)

// Env returns env as the member sees it: with what its invoke.env sets, and without what that removes.
func Env(m roster.Member, env []string) []string {
	for _, name := range slices.Sorted(maps.Keys(m.Invoke.Env)) {
		if value := m.Invoke.Env[name]; value != nil {
			env = proc.Setenv(env, name+"="+*value)
		} else {
			env = proc.Unsetenv(env, name)
		}
	}
	return env
}
