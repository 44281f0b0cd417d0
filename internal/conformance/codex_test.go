package conformance

import (
	"path/filepath"
	"testing"

	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

var _ = register(wrapper{
	name:  "codex",
	agent: "codex",
	limit: 1 << 20,
	connect: func(t testing.TB, server *model.Server, home string) []string {
		testkit.WriteFile(t, filepath.Join(home, ".codex", "config.toml"), server.CodexConfig())
		return []string{model.CodexEnv}
	},
	write: func(path, text string) model.Response {
		return codexRuns("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: " + path + "\n+" + text + "\n*** End Patch\nEOF")
	},
	run: codexRuns,
	// They hold rg and apply_patch, and no program that a project would have.
	helperFolders: []string{"/codex-path", "/codex-arg0"},
	instructions:  "AGENTS.md",
	fake: fake{
		// The total grows as a real one does, since saving it is part of the cost.
		script: `echo '{"type":"thread.started","thread_id":"0198a3c2-7b1e-7c4d-9f20-5a6b7c8d9e0f"}'; $FLOOD
echo '{"type":"item.completed","item":{"type":"agent_message","text":"hi"}}'
echo '{"type":"turn.completed","usage":{"output_tokens":'$$'}}'`,
		event: `{"type":"item.completed","item":{"id":"item_1","type":"command_execution","aggregated_output":"%s"}}`,
	},
})

func codexRuns(command string) model.Response {
	return model.Call("exec_command", model.Input{"cmd": command})
}
