package backend

import "agent-team/internal/proc"

// WithoutHost returns env without what an agent session sets for its own commands.
// A member that inherited those could pass for the host, or be taken for its child.
func WithoutHost(env []string) []string {
	return proc.Unsetenv(env,
		"CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_CHILD_SESSION",
		"CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN", "CLAUDE_PID", "CLAUDE_EFFORT", "CLAUDE_PROJECT_DIR",
		"CODEX_THREAD_ID", "CODEX_CI", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED",
		"GEMINI_CLI", "GEMINI_CLI_TRUST_WORKSPACE", "GROK_SESSION_ID", "OPENCODE", "OPENCODE_PID",
	)
}
