package codex

import (
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/confine"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
)

const turn = `cat <<'EOF'
not an event
{"type":"thread.started","thread_id":"t1"}
{"type":"error","message":"unexpected status 401, reconnecting"}
{"type":"item.completed","item":{"type":"agent_message","text":"Let me look."}}
{"type":"item.started","item":{"type":"command_execution","command":"ls"}}
{"type":"item.completed","item":{"type":"file_change","changes":[{"path":"/a.go"}]}}
{"type":"item.completed","item":{"type":"agent_message","text":"You've hit your usage limit"}}
{"type":"turn.completed","usage":{"input_tokens":300,"cached_input_tokens":120,"output_tokens":30}}
EOF
`

func fake(t *testing.T, script string) backend.Request {
	script = `[ "$1" = exec ] || exit` + "\n" + script
	return backend.Request{Prompt: "hi", Dir: "/", Mode: backend.Consult, Env: testkit.Env(t, "CODEX_ASK_BIN="+testkit.Script(t, script))}
}

func TestATurnWhoseAgentNeverExits(t *testing.T) {
	t.Parallel()
	var activity []string
	req := fake(t, turn+"sleep 300")
	req.Total, req.OnActivity = backend.Usage{Input: 60, Cached: 40, Output: 10}, func(what string) { activity = append(activity, what) }
	got, err := New().Ask(t.Context(), req)
	want := backend.Reply{
		Text: "You've hit your usage limit", Session: "t1", Turns: 1,
		Usage: backend.Usage{Input: 120, Cached: 80, Output: 20}, Total: backend.Usage{Input: 180, Cached: 120, Output: 30},
	}
	if err != nil || got != want || !slices.Equal(activity, []string{"Run ls", "Edit a.go"}) {
		t.Errorf("got %+v, %v after %q", got, err, activity)
	}
}

func TestStderrCountsOnlyBeforeTheThread(t *testing.T) {
	for script, want := range map[string]backend.Class{
		"echo thread already has an active writer >&2; exit 1":                backend.Transient,
		`echo '{"type":"thread.started"}'; echo no rollout found >&2; exit 1`: backend.Failed,
	} {
		if _, err := New().Ask(t.Context(), fake(t, script)); backend.ClassOf(err) != want {
			t.Errorf("%s: got %v, want class %s", script, err, want)
		}
	}
}

func TestResetTime(t *testing.T) {
	now := time.Date(2026, 12, 25, 9, 0, 0, 0, time.FixedZone("east", 3600))
	for message, want := range map[string]time.Time{
		"or try again at 1:32 PM.":             now.Add(4*time.Hour + 33*time.Minute),
		"Try again at Jan 1st, 2027 12:02 AM.": time.Date(2027, 1, 1, 0, 3, 0, 0, now.Location()),
		"Try again later.":                     {},
	} {
		if got := resetTime(message, now); !got.Equal(want) {
			t.Errorf("%s: got %v, want %v", message, got, want)
		}
	}
}

func TestSubscription(t *testing.T) {
	for _, tt := range []struct {
		auth, key string
		want      bool
	}{
		{`{"auth_mode":"chatgpt"}`, "", true},
		{`{"OPENAI_API_KEY":null,"tokens":{}}`, "", true},
		{`{"auth_mode":"chatgpt"}`, "dummy", false},
		{`{"auth_mode":"apikey","tokens":{}}`, "", false},
		{``, "", false},
	} {
		req := fake(t, turn)
		req.Env = append(req.Env, "CODEX_API_KEY="+tt.key)
		testkit.WriteFile(t, filepath.Join(readUser(req.Env).folder, "auth.json"), tt.auth)
		if got, err := New().Ask(t.Context(), req); err != nil || got.Usage.Subscription != tt.want {
			t.Errorf("%+v: got %+v, %v", tt, got, err)
		}
	}
}

// It is not parallel, since it replaces confine.Available.
func TestOldCodexWithNeitherSandbox(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux does it use bubblewrap")
	}
	usual := confine.Available
	confine.Available = func() error { return errors.New("there is no Landlock") }
	defer func() { confine.Available = usual }()

	req := fake(t, "")
	req.Env = proc.Setenv(req.Env, "CODEX_ASK_BIN="+testkit.Script(t, `case "$1 $2" in
"sandbox linux") echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1;;
sandbox*) echo 'Usage: codex sandbox [OPTIONS] <COMMAND>' >&2; exit 2;;
esac
`+turn))
	_, asked := New().Ask(t.Context(), req)
	for _, err := range []error{asked, New().Check(t.Context(), req.Env)} {
		if backend.ClassOf(err) != backend.NotInstalled || !strings.Contains(err.Error(), "uid map") {
			t.Errorf("got %v", err)
		}
	}
}
