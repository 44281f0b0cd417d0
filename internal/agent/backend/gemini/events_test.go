package gemini_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/backend/gemini"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
)

func TestMain(m *testing.M) {
	proc.Main()
	os.Exit(m.Run())
}

// replay is a conversation whose CLI is a shell script that prints events in the real one's shapes.
func replay(t *testing.T, body string) *testkit.Talk {
	const events = `begin() { echo '{"type":"init","session_id":"s1","model":"auto"}'; }
say() { printf '{"type":"message","role":"assistant","content":"%s","delta":true}\n' "$1"; }
tool() { printf '{"type":"tool_use","tool_name":"%s","tool_id":"t","parameters":{"file_path":"a.go"}}\n{"type":"tool_result","tool_id":"t","status":"%s"}\n' "$1" "$2"; }
finish() { printf '{"type":"result","status":"success","stats":{%s}}\n' "$1"; }
fail() { printf '{"type":"result","status":"error","error":{"type":"%s","message":"%s"}}\n' "${3:-Error}" "$2"; exit "$1"; }
stall() { echo "$1" >&2; exec sleep 300; }
`
	return testkit.NewTalk(t, gemini.New(), testkit.Script(t, events+body))
}

func TestEndings(t *testing.T) {
	tests := []struct {
		name, script string
		class        backend.Class
		want         string
	}{
		{"the last message, in parts", `echo noise; begin; say aside; tool glob success; say h; say i; finish`, "", "hi"},
		{"prose about limits", `begin; say 'Attempt 2 failed with status 429'; finish`, "", "Attempt 2 failed with status 429"},
		{"success without a request", `begin; finish '"total_tokens":0'`, backend.Failed, "without asking the model"},
		{"success without an answer", `begin; finish '"total_tokens":9'`, backend.Failed, "empty reply"},
		{"success after an error", `begin; say half; echo '{"type":"error","severity":"error","message":"too many turns"}'; finish`, backend.Failed, "too many turns"},
		{"a loop", `begin; say half; echo '{"type":"error","severity":"warning","message":"Loop detected"}'; finish`,
			backend.Failed, "repeated itself"},
		{"no login", `echo 'Please set an Auth method' >&2; exit 41`, backend.LoggedOut, "Auth method"},
		{"400", `begin; fail 144 'the text mentions 429'`, backend.Failed, "mentions"},
		{"400 for a wrong key", `begin; fail 144 API_KEY_INVALID`, backend.LoggedOut, "API_KEY"},
		{"429", `begin; fail 173 later`, backend.Limited, "later"},
		{"daily quota", `begin; fail 1 tomorrow TerminalQuotaError`, backend.Limited, "tomorrow"},
		{"500", `begin; fail 244 broken`, backend.Transient, "broken"},
		{"a signal is no HTTP status", `begin; exit 145`, backend.Failed, "status 145"},
		{"one retry", `begin; echo 'Attempt 1 failed with status 429. Retrying' >&2; say hi; finish`, "", "hi"},
		{"retrying a quota", `begin; stall 'Attempt 2 failed: Quota. Retrying after 9000ms...'`, backend.Limited, "Quota"},
		{"retrying a 503", `begin; stall 'Attempt 2 failed with status 503. Retrying with backoff...'`, backend.Transient, "503"},
		{"retrying the network", `begin; stall 'Attempt 2 failed. Retrying with backoff... Error: fetch failed'`, backend.Transient, "fetch failed"},
		{"a lost conversation", `echo 'Error resuming session: Invalid session identifier' >&2; exit 42`, backend.NoSession, "no longer"},
		{"other bad input", `echo 'No input provided via stdin' >&2; exit 42`, backend.Failed, "No input"},
		{"a refused write", `begin; tool write_file error; say hi; finish`, "", "hi"},
		{"a write that ran", `begin; tool write_file success; say hi; finish; exec sleep 300`, backend.Failed, "ran write_file"},
		{"a policy that did not load", `stall '[ADMIN] Policy file error in policy.toml:'`, backend.Failed, "did not load the policy"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			talk := replay(t, tt.script)
			talk.Session = "s1"
			talk.Expect(tt.class, tt.want)
		})
	}
}

func TestACutReplyFails(t *testing.T) {
	const records = `ended() {
	printf '{"attributes":{"event.name":"gemini_cli.api_response","session.id":"%s","role":"%s",
"finish_reasons":["stop","%s"]}}\n' "${3:-s1}" "$1" "$2" >>"${GEMINI_TELEMETRY_OUTFILE:-/dev/null}"
}
chats=~/.gemini/tmp/project/chats; mkdir -p $chats
used() { echo '{"tokens":{"output":'$1',"thoughts":'$2'}}' >>$chats/session-2026-s1.jsonl; }
`
	const collected = `{"telemetry":{"enabled":true}}`
	tests := []struct{ name, settings, script, cut string }{
		{"at the limit", "", `ended main stop; ended main length; ended utility_router stop`, "length"},
		{"by a filter", "", `ended main content_filter`, "content_filter"},
		{"other responses", "",
			`ended main length; ended main stop; ended subagent length; ended main length s2`, ""},
		{"the owner's telemetry stays", collected,
			`[ -z "$GEMINI_TELEMETRY_OUTFILE" ] || exit; used 69000 0; used 9 9`, ""},
		{"by its tokens", collected, `used 9 9; used 536 65000`, "length"},
		{"with no record at all", collected, `true`, "length"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			talk := replay(t, records+"begin; say said; "+tt.script+`; finish '"output_tokens":70000'`)
			talk.Write("~/.gemini/settings.json", tt.settings)
			if tt.cut == "" {
				talk.Expect("", "said")
			} else {
				talk.Expect(backend.Failed, "before its reply was complete: "+tt.cut)
			}
		})
	}
}

func TestUsageAndActivity(t *testing.T) {
	talk := replay(t, `begin; tool read_file success; say hi
finish '"total_tokens":115,"input_tokens":100,"output_tokens":10,"cached":40,"models":{"pro":{"total_tokens":100},"router":{"total_tokens":15}}'`)
	var activity string
	talk.OnActivity = func(what string) { activity += what }
	reply := talk.Ask("hello")
	if reply.Usage != (backend.Usage{Input: 60, Cached: 40, Output: 15}) || reply.Model != "pro" || activity != "read_file a.go" {
		t.Errorf("got %+v after %q", reply, activity)
	}
}

func TestOnlyMentionsOfFilesAreEscaped(t *testing.T) {
	talk := replay(t, `cat > prompt; begin; say hi; finish`)
	talk.Write("src/Secrets.txt", "")
	talk.Ask("/init @@ -1 +1 @@ @Override @secret @src @generalist")
	got, _ := os.ReadFile(filepath.Join(talk.Dir, "prompt"))
	if want := ` /init @@ -1 +1 @@ @Override \@secret \@src \@generalist`; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoConsultWhereThePolicyWouldBeMissed(t *testing.T) {
	talk := replay(t, `touch started`)
	tmp := filepath.Join(talk.Dir, "a,b")
	testkit.WriteFile(t, filepath.Join(tmp, "keep"), "")
	t.Setenv("TMPDIR", tmp)
	if talk.Expect(backend.Failed, "comma"); talk.Has("started") {
		t.Error("the CLI was started")
	}
}

func TestLoginCheck(t *testing.T) {
	for setup, want := range map[string]backend.Class{"": backend.LoggedOut, "GEMINI_API_KEY=k": "", "~/.gemini/settings.json": ""} {
		talk := replay(t, `touch ~/started`)
		if strings.HasPrefix(setup, "~") {
			talk.Write(setup, "{}")
		} else if setup != "" {
			talk.Env = proc.Setenv(talk.Env, setup)
		}
		if err := gemini.New().Check(t.Context(), talk.Env); backend.ClassOf(err) != want || talk.Has("~/started") {
			t.Errorf("with %q: got %v, want %q without starting the CLI", setup, err, want)
		}
	}
}
