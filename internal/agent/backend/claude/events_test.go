package claude_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/backend/claude"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
)

// scripted returns a request whose CLI is a shell script, for what the real one cannot be made to do on demand.
func scripted(t *testing.T, body string) backend.Request {
	const prelude = `init() { echo '{"type":"system","subtype":"init","session_id":"s1","cwd":"/"}'; }
result() { printf '{"type":"result","subtype":"success","session_id":"s1",%s}\n' "$1"; }
block() { printf '{"type":"assistant","message":{"id":"%s","content":[%s]}}\n' "$1" "$2"; }
say() { block "$1" '{"type":"text","text":"'"$2"'"}'; }
tool() { block "$1" '{"type":"tool_use","name":"Read"}'; }
nudge() { printf '{"type":"user","isSynthetic":true,"message":{"content":[{"type":"text","text":"%s"}]}}\n' "$1"; }
cut() { nudge 'Resume directly.'; }
end() { say last "$1"; result '"result":"'"$1"'"'; }
`
	env := testkit.Env(t, "CLAUDE_ASK_BIN="+testkit.Script(t, prelude+body))
	return backend.Request{Prompt: "hello", Mode: backend.Consult, Dir: testkit.TempDir(t), Env: env}
}

func TestHowACallEnds(t *testing.T) {
	tests := []struct {
		name, script string
		class        backend.Class
		want         string // the reply, or part of the error
	}{
		{"noise around events", `echo warning; echo '{"type":"system"}'; init; echo '{"type":"res'; result '"result":"hi"' | tr -d '\n'`, "", "hi"},
		{"several results", `init; result '"result":"answer"'; init; result '"result":"more"'`, "", "answer\n\nmore"},
		{"a remark before a tool", `init; say 1 remark; tool 1; end hi`, "", "hi"},
		{"an attempt that was discarded", `init; say 1 half; end hi`, "", "hi"},
		{"two blocks in one message", `init; say last 'one '; end two`, "", "one two"},
		{"cut twice", `init; say 1 a; cut; say 2 b; cut; end c`, "", "abc"},
		{"a tool after the cut", `init; say 1 a; cut; say 2 b; tool 2; say 3 remark; tool 3; end c`, "", "ab\n\nc"},
		{"a Stop hook has it go on", `init; say 1 answer; nudge 'Stop hook feedback'; end done`, "", "answer\n\ndone"},
		{"a later turn is cut off", `init; result '"result":"answer"'; init`, backend.Failed, "no result"},
		{"never exits", `init; result '"result":"hi"'; exec sleep 300`, "", "hi"},
		{"fails and never exits", `init; result '"is_error":true,"api_error_status":429,"result":"slow"'; exec sleep 300`, backend.Limited, "slow"},
		{"a child holds the output", `sleep 300 & init; result '"result":"hi"'`, "", "hi"},
		{"exit 0 after SIGINT", `init; result '"is_error":true,"terminal_reason":"aborted_tools"'`, backend.Failed, "interrupted"},
		{"errors in place of a result", `init; result '"is_error":true,"errors":["too many turns"]'; exit 1`, backend.Failed, "too many turns"},
		{"a result and a crash", `init; result '"result":"hi"'; exit 3`, backend.Failed, "status 3"},
		{"only stderr", `echo 'Session ID s1 is already in use' >&2; exit 1`, backend.Failed, "already in use"},
		{"lost conversation, said too late", `init; echo 'No conversation found with session ID: s1' >&2; exit 1`, backend.Failed, "status 1"},
		{"silence", ``, backend.Failed, "no result"},
		{"a blank reply", `init; result '"result":" "'`, backend.Failed, "empty reply"},
		{"an endless line", `init; head -c 40000000 /dev/zero; echo; result '"result":"hi"'`, "", "hi"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			req := scripted(t, tt.script)
			req.Session = "s1"
			reply, err := claude.New().Ask(t.Context(), req)
			if backend.ClassOf(err) != tt.class || err == nil && reply.Text != tt.want || err != nil && !strings.Contains(err.Error(), tt.want) {
				t.Errorf("got %q, %v (%s); want %q (%s)", reply.Text, err, backend.ClassOf(err), tt.want, tt.class)
			}
		})
	}
}

func TestCostOfAResumedCall(t *testing.T) {
	turn := `init; result '"result":"hi","total_cost_usd":9,"model_usage_since_last_result":{"a":{"costUSD":1},"b":{"costUSD":0.5}}';`
	req := scripted(t, turn+turn)
	req.Session = "s1"
	if reply, err := claude.New().Ask(t.Context(), req); err != nil || reply.Usage.USD == nil || *reply.Usage.USD != 3 {
		t.Errorf("two turns: %+v, %v", reply.Usage, err)
	}
	req = scripted(t, `init; result '"result":"hi","total_cost_usd":9'`)
	req.Session = "s1"
	if reply, err := claude.New().Ask(t.Context(), req); err != nil || reply.Usage.USD != nil {
		t.Errorf("with only a running total the cost must be unknown: %+v, %v", reply.Usage, err)
	}
}

func TestGuidanceFileIsRemoved(t *testing.T) {
	req := scripted(t, `for last; do :; done; grep -q rule "$last" && result "\"result\":\"$last\""`)
	testkit.WriteFile(t, filepath.Join(req.Dir, "CLAUDE.md"), "a rule")
	reply, err := claude.New().Ask(t.Context(), req)
	if _, missing := os.Stat(reply.Text); err != nil || missing == nil {
		t.Errorf("file %q is left, or: %v", reply.Text, err)
	}
}

func TestCheckPassesInDoubt(t *testing.T) {
	for script, want := range map[string]backend.Class{
		`echo '{"loggedIn": false}'; exit 1`: backend.LoggedOut,
		`echo 'unknown command' >&2; exit 1`: "",
	} {
		env := scripted(t, script).Env
		if err := claude.New().Check(t.Context(), env); backend.ClassOf(err) != want {
			t.Errorf("%s: %v, want class %q", script, err, want)
		}
		if err := claude.New().Check(t.Context(), proc.Setenv(env, "CLAUDE_CODE_USE_BEDROCK=1")); err != nil {
			t.Errorf("%s with Bedrock: %v", script, err)
		}
	}
	if err := claude.New().Check(t.Context(), nil); backend.ClassOf(err) != backend.NotInstalled {
		t.Errorf("with no PATH: %v", err)
	}
}
