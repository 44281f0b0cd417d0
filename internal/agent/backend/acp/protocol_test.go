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

func TestCopilotsOwnWordsAreNoReply(t *testing.T) {
	const retry = `say "Info: Request failed due to a transient API error. Retrying...";`
	tests := []struct {
		name, script string
		class        backend.Class
		want         string
	}{
		{"a notice", `say "Info: Disabled tools: bash"; say ok`, "", "ok"},
		{"a retry", `say half;` + retry + `say ok`, "", "ok"},
		{"a dropped stream", `say half; say "Info: Response was interrupted due to a server error."; say ok`, "", "ok"},
		{"the model's words", `say "Error: "; say "see "; say "Info: x"`, "", "Error: see Info: x"},
		{"a wrong key", retry + `say "Error: Authentication failed (HTTP 401)."`, backend.LoggedOut, "401"},
		{"a limit", `say half; say "Error: Failed. Last error: 429 slow down"`, backend.Limited, "slow down"},
		{"no response", `say "Error: No response was returned."`, backend.Failed, "No response"},
		{"a refusal", `say "I will"; tool; update tool_call_update '"status":"failed"'; say "Info: Operation cancelled"`,
			backend.Failed, "no reply after"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			scripted(t, "copilot", "begin;"+tt.script+"; stop").expect(tt.class, tt.want)
		})
	}
}

func TestQwensTokensAndStatus(t *testing.T) {
	const used = `update agent_message_chunk '"content":{"text":""},` +
		`"_meta":{"usage":{"inputTokens":100,"cachedReadTokens":40,"outputTokens":10}}';`
	reply := scripted(t, "qwen", `begin; tool;`+used+`say ok;`+used+`stop`).expect("", "ok")
	if reply.Usage != (backend.Usage{Input: 120, Cached: 80, Output: 20}) {
		t.Errorf("got %+v", reply.Usage)
	}
	const refusal = `{"id":3,"error":{"code":-32603,"data":{"details":"401 no"}}}`
	scripted(t, "qwen", `begin; echo '`+refusal+`'`).expect(backend.LoggedOut, "401 no")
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

func TestModelAndEffortByName(t *testing.T) {
	const settings = `{"sessionId":"s1","configOptions":[` +
		`{"id":"think","category":"thought_level","options":[{"value":"on"}]},` +
		`{"id":"model","options":[{"group":"g","options":[{"value":"$a|big(a)","name":"big"}]}]}]}`
	f := scripted(t, "agent", `hello; answer '`+settings+`'; answer {}; answer {}; hear; say ok; stop`)
	f.Model, f.Effort = "big", "on"
	if reply := f.expect("", "ok"); reply.Model != "big" || !f.heard(`"$a|big(a)"`) || !f.heard(`"configId":"think"`) {
		t.Errorf("the model was %q, and the agent heard %s", reply.Model, f.read("heard"))
	}
	f = scripted(t, "agent", `hello; answer '`+settings+`'; refuse -32603; hear`)
	f.Effort = "high"
	f.expect(backend.Refused, `the effort "high"`)
}

func TestLogin(t *testing.T) {
	const (
		browser  = `{"id":"oauth-personal"},{"id":"oauth-business"}`
		key      = `{"id":"gemini-api-key"}`
		terminal = `{"id":"a","type":"terminal"},{"id":"b","_meta":{"type":"terminal"}},` +
			`{"id":"c","_meta":{"terminal-auth":{}}}`
		opens = `answer {}; answer '{"sessionId":"s1"}'; hear; say ok; stop`
	)
	tests := []struct {
		name, methods, env, session, script string
		class                               backend.Class
		want, method                        string
	}{
		{"the first that takes no key", key + "," + browser, "A=", "", opens, "", "ok", "oauth-personal"},
		{"a key that is set", browser + "," + key, "GEMINI_API_KEY=k", "", opens, "", "ok", "gemini-api-key"},
		{"a key that it names", `{"id":"own","vars":[{"name":"A"},{"name":"B","optional":true}]}`,
			"A=k", "", opens, "", "ok", "own"},
		{"before a resume", browser, "A=", "s1", opens, "", "ok", "oauth-personal"},
		{"only a terminal would do", terminal, "A=", "", "hear", backend.LoggedOut, "no because", ""},
		{"it fails", browser, "A=", "", "refuse -32603", backend.LoggedOut, "no because", "oauth-personal"},
		{"it does not help", browser, "A=", "", "answer {}; refuse -32000; hear",
			backend.LoggedOut, "no", "oauth-personal"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := scripted(t, "agent", `offer '`+tt.methods+`'; refuse -32000; `+tt.script)
			f.Env, f.Session = append(f.Env, tt.env), tt.session
			f.expect(tt.class, tt.want)
			tries := strings.Count(f.read("heard"), `"authenticate"`)
			if tries != min(len(tt.method), 1) || tries == 1 && !f.heard(`"methodId":"`+tt.method+`"`) {
				t.Errorf("the agent heard %s", f.read("heard"))
			}
		})
	}
	t.Run("it waits for a browser", func(t *testing.T) {
		acp.SetLoginWait(t, time.Millisecond)
		f := scripted(t, "agent", `offer '`+browser+`'; refuse -32000; exec sleep 300`)
		f.expect(backend.LoggedOut, "oauth-personal did not finish")
	})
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
