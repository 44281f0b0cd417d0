package acp

import (
	"bufio"
	"bytes"
	"reflect"
	"strings"
	"testing"

	"agent-team/internal/agent/backend"
)

// FuzzTurn gives a consult any output of an agent. It may not panic, succeed without a reply, keep a piece
// of a line, whose memory is used again, or depend on the pieces in which the output arrives.
func FuzzTurn(f *testing.F) {
	const (
		hello  = `{"id":1,"result":{"protocolVersion":1,"agentCapabilities":{"loadSession":true,"sessionCapabilities":{"list":{}}}}}` + "\n"
		opened = hello + `{"id":2,"result":{"sessionId":"s","configOptions":[{"id":"model","currentValue":"m"}]}}` + "\n"
		update = `{"method":"session/update","params":{"sessionId":"s","update":`
		says   = update + `{"sessionUpdate":"agent_message_chunk","content":{"text":"hi"}}}}` + "\n"
		ends   = `{"id":3,"result":{"stopReason":"end_turn","usage":{"inputTokens":2,"cachedReadTokens":1}}}`
	)
	for _, seed := range []string{
		"a banner\n" + opened + update + `{"sessionUpdate":"tool_call","title":"Read a.go"}}}` + "\n" + says + ends,
		opened + says + update + `{"sessionUpdate":"usage_update","cost":{"amount":0.1,"currency":"USD"}}}}` + "\n" + ends,
		opened + says + `{"id":"p","method":"session/request_permission","params":{"options":[{"optionId":"1","kind":"reject_once"}]}}` + "\n" + ends,
		opened + `{"id":9,"method":"fs/read_text_file"}` + "\n" + `{"id":null,"error":{"code":-32000,"message":"no","data":"because"}}`,
		hello + `{"id":2,"error":{"code":-32603}}` + "\n" + `{"id":3,"result":{"sessions":[{"sessionId":"other"}]}}`,
	} {
		f.Add([]byte(seed), false)
		f.Add([]byte(seed), true)
	}
	f.Fuzz(func(t *testing.T, stdout []byte, resumed bool) {
		want := replay(t, stdout, resumed, 64<<10, false)
		if want.problem == "" && strings.TrimSpace(want.reply.Text) == "" {
			t.Errorf("succeeded without a reply: %+v", want)
		}
		if got := replay(t, stdout, resumed, 16, true); !reflect.DeepEqual(got, want) {
			t.Errorf("read %+v, and in small pieces with its lines overwritten %+v", want, got)
		}
	})
}

// outcome is all that can be seen of a turn.
type outcome struct {
	reply          backend.Reply
	problem        string
	sent, activity []string
}

func replay(t *testing.T, stdout []byte, resumed bool, buffer int, overwrite bool) (o outcome) {
	call := &turn{name: "agent", req: backend.Request{Prompt: "hello", Mode: backend.Consult}}
	call.req.OnActivity = func(what string) { o.activity = append(o.activity, what) }
	if resumed {
		call.req.Session = "s"
	}
	call.conn = conn{
		send:   func(line []byte) { o.sent = append(o.sent, string(line)) },
		output: bufio.NewReaderSize(bytes.NewReader(stdout), buffer),
		serve: func(method string, message []byte) object {
			if overwrite {
				defer clear(message)
			}
			return call.serve(method, message)
		},
	}
	err := call.take(t.Context())
	if overwrite {
		clear(call.conn.line)
	}
	if o.reply = call.reply; err != nil {
		o.problem = "failed: " + err.Error()
	}
	return o
}
