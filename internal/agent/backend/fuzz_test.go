package backend_test

import (
	"bytes"
	"reflect"
	"testing"

	"agent-team/internal/agent"
	"agent-team/internal/agent/backend"
	"agent-team/internal/testkit"
)

// FuzzEvents gives each agent's reader any output. None may panic, or keep a piece of a line, whose memory is used again.
func FuzzEvents(f *testing.F) {
	for _, seed := range []string{
		`{"type":"system","subtype":"init","session_id":"s","model":"m","tools":["x"]}
{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Read","input":{"file_path":"/a"}}]}}
{"type":"result","result":"hi","usage":{"input_tokens":1},"total_cost_usd":0.1}`,
		`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":1}}
{"type":"result","is_error":true,"api_error_status":429,"errors":["Internal error: {\"http_status\":500}"]}`,
		`{"type":"thread.started","thread_id":"t"}
{"type":"item.completed","item":{"type":"agent_message","text":"hi"}}
{"type":"turn.completed","usage":{"input_tokens":2,"cached_input_tokens":1}}`,
		`{"type":"turn.failed","error":{"message":"You've hit your usage limit. Try again at 3:04 PM."}}`,
		`{"type":"init","session_id":"s"}
{"type":"message","role":"assistant","content":"hi"}
{"type":"result","status":"success","stats":{"models":{"m":{"total_tokens":1}}}}`,
	} {
		f.Add([]byte(seed), "")
	}
	req := backend.Request{Prompt: "hello", Mode: backend.Consult, Dir: testkit.TempDir(f), Env: testkit.Env(f)}
	f.Fuzz(func(t *testing.T, stdout []byte, stderr string) {
		for _, agent := range agent.Builtins() {
			cli, ok := agent.(backend.CLI)
			if !ok {
				continue
			}
			read := func(reuse bool) (backend.Progress, backend.Class) {
				launch := cli.Launch(req)
				if launch.After != nil {
					defer launch.After()
				}
				var progress backend.Progress
				for line := range bytes.Lines(bytes.Clone(stdout)) {
					if launch.Reader.Event(line, &progress); reuse {
						clear(line)
					}
				}
				if failure := launch.Reader.End(stderr); failure != nil {
					return progress, failure.Class
				}
				return progress, ""
			}
			want, wantClass := read(false)
			if got, class := read(true); class != wantClass || !reflect.DeepEqual(got, want) {
				t.Errorf("%s read %+v (%s), and with its lines overwritten %+v (%s)", agent.Name(), want, wantClass, got, class)
			}
		}
	})
}
