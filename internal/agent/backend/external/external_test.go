package external_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/backend/external"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
)

func TestMain(m *testing.M) {
	proc.Main()
	os.Exit(m.Run())
}

func newCall(t *testing.T, prompt string) external.Call {
	req := backend.Request{Prompt: prompt, Mode: backend.Consult, Model: "m1", Dir: testkit.TempDir(t), Env: testkit.Env(t)}
	return external.Call{Request: req, Channel: "ch", Task: "run1"}
}

func TestArguments(t *testing.T) {
	tests := []struct{ name, words, prompt, want string }{
		{"placeholders inside words", "-c <task>-<channel> --model=<model> <prompt>", "a b", "-c|run1-ch|--model=m1|-f|/x y|a b|"},
		{"a prompt stays text", "<spec>", `<dir> $(id) "<spec>"`, `-f|/x y|<dir> $(id) "<spec>"|`},
		{"a leading dash", "<prompt>", "-w", "-f|/x y| -w|"},
		{"after two dashes", "-j -- <prompt>", "hi", "-j|-f|/x y|--|hi|"},
		{"no word for the prompt", "-j", "hi", "-j|-f|/x y|hi"},
	}
	program := testkit.Script(t, `printf '%s|' "$@"; cat`)
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			call := newCall(t, tt.prompt)
			call.Files = []string{"/x y"}
			reply, err := external.Command{Consult: append([]string{program}, strings.Fields(tt.words)...)}.Ask(t.Context(), call)
			if err != nil || reply.Text != tt.want {
				t.Errorf("got %q, %v; want %q", reply.Text, err, tt.want)
			}
		})
	}
}

func TestOutcomes(t *testing.T) {
	tests := []struct {
		script string
		class  backend.Class
		want   string // the reply, or part of the error
	}{
		{`echo note >&2; echo "error 429"`, "", "error 429"},
		{`echo '{"result": "a plan of its own"}'`, "", `{"result": "a plan of its own"}`},
		{`echo '{"result":"hi","session_id":null,"is_error":false,"usage":"odd"}'`, "", "hi"},
		{`echo '{"result":"broke","session_id":"s","is_error":true}'`, backend.Failed, "broke"},
		{`echo`, backend.Failed, "empty reply"},
		{`echo "VERDICT: pass"; echo why >&2; exit 1`, backend.Failed, "why"},
		{`head -c 9000000 /dev/zero`, backend.Failed, "and the limit is 8388608"},
		{`head -c 1000000 /dev/zero >&2; echo last >&2; exit 9`, backend.Failed, "last"},
		{`exit 2`, backend.Refused, "status 2"},
		{`exit 75`, backend.Limited, "status 75"},
		{`exit 77`, backend.LoggedOut, "status 77"},
		{`exit 124`, backend.TimedOut, "status 124"},
		{`exit 127`, backend.NotInstalled, "status 127"},
		{`exit 130`, backend.Interrupted, "status 130"},
	}
	for _, tt := range tests {
		reply, err := external.Command{Consult: []string{"sh", "-c", tt.script}}.Ask(t.Context(), newCall(t, "hi"))
		got := backend.NewResult(reply, err)
		if got.Class != tt.class || !strings.Contains(got.Result, tt.want) || err == nil && got.Result != tt.want || len(got.Result) > 2*backend.MaxStderr {
			t.Errorf("%s: got %.200q (%s), want %q (%s)", tt.script, got.Result, got.Class, tt.want, tt.class)
		}
	}
}

func TestUsageFromJSON(t *testing.T) {
	object := `{"result":"hi","session_id":"s","is_error":false,"total_cost_usd":0.5,"usage":{"input_tokens":1,"cache_read_input_tokens":2,"output_tokens":3}}`
	reply, err := external.Command{Consult: []string{"echo", object}}.Ask(t.Context(), newCall(t, "hi"))
	if u := reply.Usage; err != nil || reply.Session != "s" || u.USD == nil || *u.USD != 0.5 || u.Input != 1 || u.Cached != 2 || u.Output != 3 {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestCallsThatCannotBeAnswered(t *testing.T) {
	command := external.Command{Consult: []string{"sleep", "300"}}
	tests := []struct {
		name string
		edit func(*external.Call)
		want backend.Class
	}{
		{"32 KB", func(c *external.Call) { c.Prompt = strings.Repeat("x", 32<<10) }, backend.Refused},
		{"NUL", func(c *external.Call) { c.Prompt = "a\x00b" }, backend.Refused},
		{"no such mode", func(c *external.Call) { c.Mode = backend.Worker }, backend.Refused},
		{"not installed", func(c *external.Call) { c.Env = nil }, backend.NotInstalled},
		{"timeout", func(c *external.Call) { c.Timeout = time.Millisecond }, backend.TimedOut},
	}
	for _, tt := range tests {
		call := newCall(t, "hi")
		tt.edit(&call)
		if _, err := command.Ask(t.Context(), call); backend.ClassOf(err) != tt.want {
			t.Errorf("%s: %v, want class %s", tt.name, err, tt.want)
		}
	}
	if err := command.Check(testkit.Env(t)); err != nil {
		t.Errorf("Check = %v", err)
	}
	if err := command.Check(nil); backend.ClassOf(err) != backend.NotInstalled {
		t.Errorf("Check with no PATH = %v", err)
	}
}
