package agent

import (
	"maps"
	"slices"

	"agent-team/internal/agent/backend"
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

// given names the variables that the member's invoke.env sets.
func given(m roster.Member) []string {
	names := slices.Sorted(maps.Keys(m.Invoke.Env))
	return slices.DeleteFunc(names, func(name string) bool { return m.Invoke.Env[name] == nil })
}

// InProject returns env for calls that obey the settings of the project that dir is in.
func InProject(env []string, dir string) []string {
	return backend.Owner{Checkout: backend.RepositoryRoot(dir, proc.Getenv(env, "HOME"))}.In(env)
}
