package backend

import (
	"agent-team/internal/agent/catalog"
	"agent-team/internal/proc"
)

// WithoutHost returns env without what an agent session sets for its own commands.
// A member that inherited those could pass for the host, or be taken for its child.
func WithoutHost(env []string) []string {
	var names []string
	for _, about := range catalog.All() {
		names = append(names, about.SessionVariables...)
	}
	return proc.Unsetenv(env, names...)
}
