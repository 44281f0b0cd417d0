package acp_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/backend/acp"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
)

func TestMain(m *testing.M) {
	proc.Main()
	os.Exit(m.Run())
}

// stage is the shell in which a test scripts an agent. What the agent hears is kept in the file "heard".
const stage = `hear() { IFS= read -r line || exit; printf '%s\n' "$line" >>heard; }
result() { n=$((n+1)); echo '{"id":'$n',"result":'"$1"'}'; }
answer() { hear; result "$1"; }
refuse() { hear; n=$((n+1)); echo '{"id":'$n',"error":{"code":'$1',"message":"no","data":"because"}}'; }
hello() { answer '{"protocolVersion":1,"agentCapabilities":{'"$1"'}}'; }
offer() { answer '{"protocolVersion":1,"agentCapabilities":{"loadSession":true},"authMethods":['"$1"']}'; }
begin() { hello; answer '{"sessionId":"s1"}'; hear; }
update() { echo '{"method":"session/update","params":{"sessionId":"'${who:-s1}'","update":{"sessionUpdate":"'$1'",'"$2"'}}}'; }
say() { update agent_message_chunk '"content":{"type":"text","text":"'"$1"'"}'; }
tool() { update tool_call '"title":"Read a.go"'; }
stop() { result '{"stopReason":"'${1:-end_turn}'"}'; }
permit() {
	echo '{"id":"p","method":"session/request_permission","params":{"options":[{"optionId":"1","kind":"allow_always"},
{"optionId":"2","kind":"allow_once"},{"optionId":"3","kind":"reject_once"}]}}' | tr -d '\n'; echo; hear
}
readonly_mode() { hello; answer '{"sessionId":"s1"}'; answer '{"configOptions":[{"id":"mode","currentValue":"'$1'"}]}'; hear; }
`

// fixture is an agent in an empty project. Tests edit the request before they ask.
type fixture struct {
	backend.Request
	t     *testing.T
	agent string
}

func setUp(t *testing.T, agent string, env ...string) *fixture {
	req := backend.Request{Prompt: "hi", Mode: backend.Worker, Dir: testkit.TempDir(t), Env: testkit.Env(t, env...)}
	return &fixture{req, t, agent}
}

// scripted is an agent whose program has the name, and follows script.
func scripted(t *testing.T, name, script string) *fixture {
	return setUp(t, testkit.WriteFile(t, filepath.Join(testkit.TempDir(t), name), "#!/bin/sh\n"+stage+script+"\n")+" acp")
}

// ask makes a call, and has the next one go on with its conversation.
func (f *fixture) ask() (backend.Reply, error) {
	reply, err := acp.New(f.agent).Ask(f.t.Context(), f.Request)
	f.Session, f.Total = reply.Session, reply.Total
	return reply, err
}

// expect makes a call that must end in the class, with want as its reply or in its error.
func (f *fixture) expect(class backend.Class, want string) backend.Reply {
	f.t.Helper()
	reply, err := f.ask()
	if backend.ClassOf(err) != class || err == nil && reply.Text != want || err != nil && !strings.Contains(err.Error(), want) {
		f.t.Errorf("got %.200q, %v (%s); want %q (%s)", reply.Text, err, backend.ClassOf(err), want, class)
	}
	return reply
}

func (f *fixture) write(name, text string) { testkit.WriteFile(f.t, filepath.Join(f.Dir, name), text) }

func (f *fixture) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(f.Dir, name))
	return string(data)
}

func (f *fixture) heard(text string) bool { return strings.Contains(f.read("heard"), text) }
