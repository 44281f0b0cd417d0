package acp_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/backend/acp"
	"agent-team/internal/testkit"
)

func TestOutcomes(t *testing.T) {
	tests := []struct {
		name, script string
		class        backend.Class
		want, heard  string
	}{
		{"chunks", `begin; update agent_thought_chunk '"content":{"text":"hm"}'; say "HTTP "; say 429; stop`, "", "HTTP 429", ""},
		{"the last message", `begin; say before; tool; say after; tool; say " "; stop`, "", "after", ""},
		{"noise", `echo banner; echo oops >&2; begin; echo '{"method":"_x.ai/news"}'; who=s2 say no; who= say ok; stop`, "", "ok", ""},
		{"a method that was not offered", `begin; echo '{"id":3,"method":"fs/write_text_file"}'; hear; say ok; stop`, "", "ok", `-32601`},
		{"permission", `begin; permit; say ok; stop`, "", "ok", `"optionId":"2"`},
		{"a failed tool and no more", `begin; say "let me look"; tool; update tool_call_update '"status":"failed"'; stop`, backend.Failed, "no reply after", ""},
		{"no text", `begin; stop`, backend.Failed, "empty reply", ""},
		{"cut short", `begin; say half; stop max_tokens`, backend.Failed, "max_tokens", ""},
		{"cancelled by the agent", `begin; say half; stop cancelled`, backend.Failed, "cancelled", ""},
		{"too long", `begin; say "$(head -c 9000000 /dev/zero | tr '\0' x)"; stop`, backend.Failed, "9000000 bytes", ""},
		{"an endless line", `begin; head -c 40000000 /dev/zero`, backend.Failed, "a message of over", ""},
		{"a crash", `begin; say half; echo broke >&2; exit 3`, backend.Failed, "status 3: broke", ""},
		{"no agent at all", `true`, backend.Failed, "no result", ""},
		{"an error", `hello; answer '{"sessionId":"s1"}'; refuse -32603`, backend.Failed, "no because", ""},
		{"no login", `hello; refuse -32000`, backend.LoggedOut, "no", ""},
		{"another version", `answer '{"protocolVersion":2}'`, backend.Failed, "version 2", ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := scripted(t, "agent", tt.script)
			if f.expect(tt.class, tt.want); !f.heard(tt.heard) {
				t.Errorf("the agent did not hear %s in %s", tt.heard, f.read("heard"))
			}
		})
	}
}

func TestResume(t *testing.T) {
	const lists = `hello '"sessionCapabilities":{"resume":{},"list":{}}'; refuse -32603; answer '{"sessions":[],"nextCursor":"2"}';`
	tests := []struct {
		name, script string
		class        backend.Class
		want, heard  string
	}{
		{"resume", `hello '"loadSession":true,"sessionCapabilities":{"resume":{}}'; answer {}; hear; say ok; stop`, "", "ok", "session/resume"},
		{"load replays", `hello '"loadSession":true'; hear; say old; result null; hear; say ok; stop`, "", "ok", "session/load"},
		{"it cannot", `hello`, backend.NoSession, "s1", ""},
		{"not found", `hello '"loadSession":true'; refuse -32002`, backend.NoSession, "s1", ""},
		{"not listed", lists + `answer '{"sessions":[{"sessionId":"s2"}]}'`, backend.NoSession, "s1", `"cursor":"2"`},
		{"listed, so not lost", lists + `answer '{"sessions":[{"sessionId":"s1"}]}'`, backend.Failed, "no", ""},
		{"no telling", `hello '"loadSession":true'; refuse -32603`, backend.Failed, "no", ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := scripted(t, "agent", tt.script)
			f.Session = "s1"
			if f.expect(tt.class, tt.want); !f.heard(tt.heard) || f.Session != "s1" {
				t.Errorf("in session %q the agent heard %s", f.Session, f.read("heard"))
			}
		})
	}
}

func TestConsult(t *testing.T) {
	tests := []struct{ name, program, script, want string }{
		{"no profile", "agent", `begin`, "no tested read-only profile"},
		{"the mode is not confirmed", "opencode", `readonly_mode build`, "did not enter"},
		{"the mode is unknown", "opencode", `hello; answer '{"sessionId":"s1"}'; refuse -32602; hear`, "did not enter"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := scripted(t, tt.program, tt.script)
			f.Mode = backend.Consult
			if f.expect(backend.Refused, tt.want); f.heard("session/prompt") {
				t.Error("the prompt was sent")
			}
		})
	}
	t.Run("a refusal ends the turn", func(t *testing.T) {
		f := scripted(t, "opencode", `readonly_mode agent-team-consult; say "I will write"; permit; stop`)
		f.Mode = backend.Consult
		if f.expect(backend.Failed, "no reply after"); !f.heard(`"optionId":"3"`) {
			t.Errorf("the agent heard %s", f.read("heard"))
		}
	})
}

func TestUnknownModel(t *testing.T) {
	f := scripted(t, "agent", `hello; answer '{"sessionId":"s1","configOptions":[{"id":"llm","category":"model"}]}'; refuse -32602; hear`)
	f.Model = "absent"
	if f.expect(backend.Refused, `"absent"`); !f.heard(`"configId":"llm"`) || f.heard("session/prompt") {
		t.Errorf("the agent heard %s", f.read("heard"))
	}
}

func TestRefusedBeforeAnyStart(t *testing.T) {
	setUp(t, " ").expect(backend.Refused, "no agent")
	setUp(t, "a 'b").expect(backend.Refused, "quote")
	setUp(t, "~/absent acp").expect(backend.NotInstalled, "/home/absent")

	f := scripted(t, "grok", `begin`)
	f.Prompt = strings.Repeat("x", 100_000)
	f.expect(backend.Refused, "100000 bytes")
}

func TestAgentThatPrintsBeforeItReads(t *testing.T) {
	f := scripted(t, "agent", `hello; answer '{"sessionId":"s1"}'; seq 200000; head -n 1 >heard; say ok; stop`)
	f.Prompt = strings.Repeat("x", 1<<20)
	if f.expect("", "ok"); !f.heard(f.Prompt) {
		t.Error("the prompt was cut")
	}
}

func TestAgentThatWillNotEnd(t *testing.T) {
	const stay = `sleep 300 & echo $! >pids; wait`
	gone := func(f *fixture) { testkit.Gone(f.t, testkit.PIDs(f.t, filepath.Join(f.Dir, "pids"), 1)) }
	t.Run("after its reply", func(t *testing.T) {
		t.Parallel()
		f := scripted(t, "agent", `begin; say ok; stop; `+stay)
		f.expect("", "ok")
		gone(f)
	})
	t.Run("when it is cancelled", func(t *testing.T) {
		t.Parallel()
		f := scripted(t, "agent", `begin; sleep 300 & echo $! >pids; tool; hear; wait`)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		f.OnActivity = func(string) { cancel() }
		reply, err := acp.New(f.agent).Ask(ctx, f.Request)
		if backend.ClassOf(err) != backend.Interrupted || reply.Session != "s1" || !f.heard("session/cancel") {
			t.Errorf("got %+v, %v, and the agent heard %s", reply, err, f.read("heard"))
		}
		gone(f)
	})
	t.Run("at the timeout", func(t *testing.T) {
		f := scripted(t, "agent", stay)
		f.Timeout = time.Millisecond
		f.expect(backend.TimedOut, "no reply within")
	})
}
