package conformance

import (
	"fmt"
	"testing"

	"agent-team/internal/agent/backend/grok"
	model "agent-team/internal/testkit/modelserver"
)

var _ = register(wrapper{
	name:    "grok",
	agent:   "grok",
	limit:   grok.MaxChars,
	connect: func(_ testing.TB, server *model.Server, _ string) []string { return server.GrokEnv() },
	// The request for a title goes to the Responses API, whatever the model.
	aside: func(req model.Request) bool { return req.Model != model.ChatModels[0] },
	write: func(path, text string) model.Response {
		return model.Call("write", model.Input{"file_path": path, "content": text})
	},
	run: func(command string) model.Response {
		return model.Call("run_terminal_command", model.Input{"command": command, "description": "a step"})
	},
	instructions: "AGENTS.md",
	trust: func(u *user) {
		u.writeHome(".grok/trusted_folders.toml", fmt.Sprintf("[folders.%q]\ntrusted = true\ndecided_at = 1\n", u.dir))
	},
	obeysAlways: true,
	fake: fake{
		script: `for arg; do case $arg in --session-id=*) dir=$HOME/.grok/sessions/p/${arg#*=}; mkdir -p "$dir"; : >"$dir/summary.json";; esac; done
echo '{"type":"system","subtype":"init","tools":[]}'; $FLOOD; echo '{"type":"result","result":"hi"}'`,
		event: `{"type":"user","message":{"content":[{"type":"tool_result","content":"%s"}]}}`,
	},
})
