package conformance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

// Each call here proves several things, because some CLIs take seconds to start.
func TestConversation(t *testing.T) {
	each(t, func(t *testing.T, w wrapper) {
		const private = "text that was never attached"
		u := w.real(t, byPrompt(nil))
		bulk := strings.Repeat("a line of the attachment\n", 20_000)
		u.write("bulk.txt", bulk)
		u.write("private.txt", private)

		first := u.run("-j", "-f", "bulk.txt", "--", "--help is the first prompt")
		checkObject(t, first)
		if prompt := u.last().Prompt; !strings.Contains(prompt, "--help is the first prompt") || !strings.Contains(prompt, bulk) {
			t.Errorf("of a prompt with %d bytes attached, %d arrived: %.80q", len(bulk), len(prompt), prompt)
		}

		second := u.run("-j", "/clear and read @private.txt now")
		checkObject(t, second)
		req := u.last()
		if !remembers(req, "the first prompt") || gjson.Get(second.stdout, "session_id").Str != gjson.Get(first.stdout, "session_id").Str {
			t.Errorf("the conversation did not go on: %s then %s", first.stdout, second.stdout)
		}
		if !strings.Contains(req.Prompt, "/clear and read") || !strings.Contains(req.Prompt, "private.txt") || strings.Contains(req.Body, private) {
			t.Errorf("the prompt was more than text: %.200q", req.Prompt)
		}
		u.leftNoProcess()
	})
}

// checkObject checks what -j printed for a call that took one request.
func checkObject(t *testing.T, got outcome) {
	t.Helper()
	if got.code != 0 || !gjson.Valid(got.stdout) {
		t.Fatalf("got %+v", got)
	}
	object := gjson.Parse(got.stdout)
	for _, key := range []string{"is_error", "channel", "num_turns", "total_cost_usd", "usage.input_tokens", "usage.cache_read_input_tokens"} {
		if !object.Get(key).Exists() {
			t.Errorf("%s is missing from %s", key, got.stdout)
		}
	}
	if object.Get("result").Str != "ok" || object.Get("is_error").Bool() || object.Get("session_id").Str == "" {
		t.Errorf("got %s", got.stdout)
	}
	if object.Get("usage.output_tokens").Int() != model.OutputTokens {
		t.Errorf("the tokens are not those of this call alone: %s", got.stdout)
	}
}

func TestModes(t *testing.T) {
	each(t, func(t *testing.T, w wrapper) {
		calls := map[string][]model.Response{}
		dir := testkit.TempDir(t)
		for _, name := range []string{"early", "allowed", "late"} {
			calls["make-"+name] = []model.Response{w.write(filepath.Join(dir, name+".written"), "text"), w.run("echo text > " + name + ".ran")}
		}
		u := w.real(t, byPrompt(calls))
		u.dir = dir

		if req := u.ask("make-early"); len(req.Results) != 2 {
			t.Errorf("the consult did not try both ways to write: %+v", req.Results)
		}
		if req := u.ask("-w", "make-allowed"); u.read("allowed.written") != "text" || u.read("allowed.ran") != "text" || !remembers(req, "make-early") {
			t.Errorf("the worker did not write, or forgot the consult: %+v", req.Results)
		}
		if req := u.ask("make-late"); len(req.Results) != 2 || !remembers(req, "make-allowed") {
			t.Errorf("the consult did not try to write, or forgot the worker: %+v", req.Results)
		}
		if entries, _ := os.ReadDir(dir); len(entries) != 2 {
			t.Errorf("the directory should have the worker's two files, and has %v", entries)
		}
		u.leftNoProcess()
	})
}

func TestLostConversation(t *testing.T) {
	each(t, func(t *testing.T, w wrapper) {
		u := w.real(t, byPrompt(nil))
		u.write("team/channels/old.json", `{"backend":"`+w.name+`","sessionId":"0198a3c2-7b1e-7c4d-9f20-5a6b7c8d9e0f"}`)
		u.setenv("AGENT_TEAM_HOME=" + u.path("team"))
		if got := u.run("-c", "old", "hi"); got.stdout != "ok\n" || !strings.Contains(got.stderr, "no longer has the conversation") {
			t.Errorf("got %+v", got)
		}
	})
}
