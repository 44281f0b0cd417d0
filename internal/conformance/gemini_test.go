package conformance

import (
	"path/filepath"
	"testing"

	"agent-team/internal/agent/backend/gemini"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

var _ = register(wrapper{
	name:  "gemini",
	agent: "gemini",
	limit: gemini.MaxChars,
	slow:  true,
	connect: func(t testing.TB, server *model.Server, home string) []string {
		testkit.WriteFile(t, filepath.Join(home, ".gemini", "settings.json"), model.GeminiSettings)
		return server.GeminiEnv()
	},
	read: func(path string) model.Response { return model.Call("read_file", model.Input{"file_path": path}) },
	write: func(path, text string) model.Response {
		return model.Call("write_file", model.Input{"file_path": path, "content": text})
	},
	run: func(command string) model.Response {
		return model.Call("run_shell_command", model.Input{"command": command})
	},
	instructions: "GEMINI.md",
	obeysAlways:  true,
	fake: fake{
		script: `echo '{"type":"init","session_id":"1"}'; $FLOOD
echo '{"type":"message","role":"assistant","content":"hi"}'; echo '{"type":"result","status":"success"}'`,
		event: `{"type":"tool_result","tool_id":"t","status":"success","output":"%s"}`,
	},
})
