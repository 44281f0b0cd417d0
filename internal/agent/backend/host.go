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

// InHostSandbox reports whether env is that of a command which a Claude Code session runs in its sandbox.
// There the logins are hidden, the home is read-only, and the network is closed.
func InHostSandbox(env []string) bool {
	return proc.AnySet(env, "SANDBOX_RUNTIME") && proc.AnySet(env, "CLAUDECODE")
}

// The cause of what fails in that sandbox, and the way out.
const (
	HostSandboxCause = "team is running inside Claude Code's sandbox"
	HostSandboxHint  = "to let team out, run this in a terminal of your own: team setup permissions"
)
