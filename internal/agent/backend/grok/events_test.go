package grok_test

import (
	"fmt"
	"os"
	"testing"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/backend/grok"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
)

func TestMain(m *testing.M) {
	proc.Main()
	os.Exit(m.Run())
}

// replay is a conversation whose CLI is a shell script that prints events in the real one's shapes.
func replay(t *testing.T, body string) *testkit.Talk {
	const events = `touch ~/started
offer() { printf '{"type":"system","subtype":"init","model":"m","tools":["read_file"%s]}\n' "$1"; }
finish() { printf '{"type":"result","subtype":"success","is_error":false,%s}\n' "$1"; }
fail() { printf '{"type":"result","subtype":"error_during_execution","is_error":true,"errors":["%s"]}\n' "$1"; exit 1; }
`
	return testkit.NewTalk(t, grok.New(), testkit.Script(t, events+body))
}

func TestEndings(t *testing.T) {
	for script, want := range map[string]struct {
		class backend.Class
		text  string
	}{
		`echo noise; offer; finish '"result":"hi"'; exec sleep 300`:               {"", "hi"},
		`offer; finish '"result":"Unauthorized (401)"'`:                           {"", "Unauthorized (401)"},
		`offer ',"write"'; exec sleep 300`:                                        {backend.Failed, "offered write"},
		`offer ',"web_fetch"'; finish '"result":"hi"'`:                            {backend.Failed, "offered web_fetch"},
		`finish '"result":"hi"'`:                                                  {backend.Failed, "which tools"},
		`offer; finish '"result":""'`:                                             {backend.Failed, "empty reply"},
		`offer; finish '"result":"I will write","stop_reason":"cancelled"'`:       {backend.Failed, "cancelled"},
		`offer; fail 'Not signed in. To authenticate'`:                            {backend.LoggedOut, "signed in"},
		`offer; fail 'reqwest error stream: error sending request'`:               {backend.Transient, "sending"},
		`offer; fail 'the server mentions 429'`:                                   {backend.Failed, "mentions"},
		`offer; fail 'Internal error: {\"message\":\"pay\",\"http_status\":402}'`: {backend.LoggedOut, "grok: pay"},
		`echo 'unknown model id' >&2; exit 1`:                                     {backend.Failed, "unknown model"},
	} {
		t.Run(want.text, func(t *testing.T) {
			t.Parallel()
			replay(t, script).Expect(want.class, want.text)
		})
	}
}

func TestACostOfZeroIsUnknown(t *testing.T) {
	const script = `offer; finish '"result":"hi","total_cost_usd":%s,"usage":{"input_tokens":60,"output_tokens":20,"cache_read_input_tokens":40}'`
	if got := replay(t, fmt.Sprintf(script, "0.0")).Ask("hello").Usage; got != (backend.Usage{Input: 60, Cached: 40, Output: 20}) {
		t.Errorf("got %+v", got)
	}
	if got := replay(t, fmt.Sprintf(script, "0.5")).Ask("hello").Usage; got.USD == nil || *got.USD != 0.5 {
		t.Errorf("got %+v", got)
	}
}

func TestAnUnknownConversationNeverReachesTheCLI(t *testing.T) {
	talk := replay(t, "")
	talk.Session = "0198a3c2-7b1e-7c4d-9f20-5a6b7c8d9e0f"
	if talk.Expect(backend.NoSession, "no longer"); talk.Has("~/started") {
		t.Error("the CLI was started")
	}
}

func TestNoConsultWhereTrustWouldRunCommands(t *testing.T) {
	talk := replay(t, `offer; finish '"result":"hi"'`)
	call := func(class backend.Class, want string) {
		t.Helper()
		talk.Session = ""
		talk.Expect(class, want)
	}
	main := testkit.TempDir(t)
	talk.Write(".git", "gitdir: "+main+"/.git/worktrees/w\n")
	talk.Write(".grok/hooks/a.json", "{}")
	call("", "hi")
	for _, trusted := range []string{talk.Dir, main} {
		talk.Write("~/.grok/trusted_folders.toml", fmt.Sprintf("[folders.%q]\ntrusted = true\ndecided_at = 1\n", trusted))
		call(backend.Refused, ".grok/hooks")
	}
	talk.Mode = backend.Worker
	call("", "hi")
}

func TestLoginCheck(t *testing.T) {
	talk := replay(t, "")
	check := func(want backend.Class, pairs ...string) {
		t.Helper()
		if err := grok.New().Check(t.Context(), proc.Setenv(talk.Env, pairs...)); backend.ClassOf(err) != want || talk.Has("~/started") {
			t.Errorf("got %v, want %q without starting the CLI", err, want)
		}
	}
	check(backend.LoggedOut)
	check("", "XAI_API_KEY=k")
	talk.Write("~/.grok/auth.json", "{}")
	check("")
}
