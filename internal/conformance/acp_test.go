package conformance

import (
	"os"
	"path/filepath"
	"testing"

	"agent-team/internal/agent/backend"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

var _ = register(wrapper{
	name:  "acp",
	agent: "opencode",
	flags: []string{"--agent", "opencode acp"},
	limit: backend.MaxPrompt,
	slow:  true,
	point: func(t testing.TB, program string) []string {
		bin := testkit.TempDir(t)
		if err := os.Symlink(program, filepath.Join(bin, "opencode")); err != nil {
			t.Fatal(err)
		}
		return []string{"PATH=" + bin + ":/usr/bin:/bin"}
	},
	connect: func(_ testing.TB, server *model.Server, _ string) []string { return server.OpenCodeEnv() },
	write: func(path, text string) model.Response {
		return model.Call("write", model.Input{"filePath": path, "content": text})
	},
	run: func(command string) model.Response {
		return model.Call("bash", model.Input{"command": command, "description": "a command"})
	},
	read:         func(path string) model.Response { return model.Call("read", model.Input{"filePath": path}) },
	instructions: "AGENTS.md",
	fake: fake{
		script: `answer() { read -r _; n=$((n+1)); echo '{"id":'$n',"result":'"$1"'}'; }
answer '{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}'
answer '{"sessionId":"1"}'
answer '{"configOptions":[{"id":"mode","currentValue":"agent-team-consult"}]}'
read -r _; $FLOOD
echo '{"method":"session/update","params":{"sessionId":"1","update":{"sessionUpdate":"agent_message_chunk","content":{"text":"hi"}}}}'
echo '{"method":"session/update","params":{"sessionId":"1","update":{"sessionUpdate":"usage_update","size":9000}}}'
echo '{"id":4,"result":{"stopReason":"end_turn","usage":{"inputTokens":100,"outputTokens":1}}}'`,
		event: `{"method":"session/update","params":{"sessionId":"1","update":{"sessionUpdate":"tool_call_update","rawOutput":"%s","status":"completed"}}}`,
	},
})
