package main

import (
	"os/exec"
	"strings"
	"testing"

	"agent-team/internal/testkit"
)

// agent replies with its argument, whether its conversation is new or not.
const agent = `read -r _; echo '{"id":1,"result":{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}}'
read -r _; echo '{"id":2,"result":{"sessionId":"s"}}'
read -r _; echo '{"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"agent_message_chunk","content":{"text":"I am '"$1"'"}}}}'
echo '{"id":3,"result":{"stopReason":"end_turn"}}'`

func TestAChannelKeepsItsAgent(t *testing.T) {
	program, script, dir, env := testkit.Binary(t, "acp-ask"), testkit.Script(t, agent), testkit.TempDir(t), testkit.Env(t)
	one, two := script+" 'the first'", script+" second"
	for _, step := range []struct {
		args []string
		code int
		want string
	}{
		{[]string{"-w", "hi"}, 2, "hint: name the command"},
		{[]string{"--agent", one, "hi"}, 2, "with --confine, let it write with --work"},
		{[]string{"--agent", one, "-w", "hi"}, 0, "I am the first"},
		{[]string{"-w", "hi"}, 0, "I am the first"},
		{[]string{"--status"}, 0, one},
		{[]string{"--agent", two, "-w", "hi"}, 2, `channel "acp-default" belongs to the agent "` + one},
		{[]string{"--agent", two, "-w", "-n", "hi"}, 0, "I am second"},
		{[]string{"-w", "hi"}, 0, "I am second"},
	} {
		cmd := exec.Command(program, step.args...)
		cmd.Dir, cmd.Env = dir, env
		if output, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != step.code || !strings.Contains(string(output), step.want) {
			t.Errorf("%q: got %q, %v; want exit %d and %q", step.args, output, err, step.code, step.want)
		}
	}
}
