package conformance

import (
	"testing"

	"agent-team/internal/agent/backend"
	model "agent-team/internal/testkit/modelserver"
)

var _ = register(wrapper{
	name:    "claude",
	agent:   "claude",
	limit:   backend.MaxPrompt,
	connect: func(_ testing.TB, server *model.Server, _ string) []string { return server.ClaudeEnv() },
	write: func(path, text string) model.Response {
		return model.Call("Write", model.Input{"file_path": path, "content": text})
	},
	run:          func(command string) model.Response { return model.Call("Bash", model.Input{"command": command}) },
	read:         func(path string) model.Response { return model.Call("Read", model.Input{"file_path": path}) },
	instructions: "CLAUDE.md",
	fake: fake{
		script: `echo '{"type":"system","subtype":"init","session_id":"1"}'; $FLOOD; echo '{"type":"result","result":"hi"}'`,
		event:  `{"type":"user","message":{"content":[{"type":"tool_result","content":"%s"}]}}`,
	},
})
