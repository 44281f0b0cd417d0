package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

func TestRunWithClaudeWritingAndCodexVerifying(t *testing.T) {
	t.Parallel()
	anthropic := model.Start(t, absTeam)
	// Before each verdict Codex reads the code, and tries to add to it.
	openAI := model.Start(t, func(req model.Request) model.Response {
		return model.Steps(model.Call("exec_command", model.Input{"cmd": "cat abs.go; touch meddled.go"}), absTeam(req))(req)
	})
	p := newGoProject(t, append(anthropic.ClaudeEnv(), model.CodexEnv, testkit.GoCache(t),
		"CLAUDE_ASK_BIN="+testkit.Agent(t, "claude"), "CODEX_ASK_BIN="+testkit.Agent(t, "codex"))...)
	home := proc.Getenv(p.env, "HOME")
	testkit.WriteFile(t, filepath.Join(home, ".codex", "config.toml"), openAI.CodexConfig())
	testkit.WriteFile(t, filepath.Join(home, "agent-team", "team.json"), `{"members": [{"name": "codex", "enabled": true}]}`)

	status, progress := p.run(0, testkit.Binary(t, "team"), "run", "--json", "add Abs, with a test")

	got := gjson.Get(status, "[status,applied,cost_complete,subtasks.0.executor,subtasks.0.verifier,subtasks.0.attempts]").Raw
	if want := `["done",true,false,"sonnet","codex",2]`; got != want {
		t.Errorf("got %s, want %s in:\n%s", got, want, status)
	}
	mentions(t, progress, finding)
	if code, _ := os.ReadFile(filepath.Join(p.dir, "abs.go")); !strings.Contains(string(code), "max(n, -n)") {
		t.Errorf("abs.go lacks the rework:\n%s", code)
	}
	last := openAI.Last()
	if len(last.Earlier) != 1 || len(last.Results) != 1 {
		t.Fatalf("the second verdict followed %d prompts and %d commands", len(last.Earlier), len(last.Results))
	}
	mentions(t, last.Results[0].Text, "max(n, -n)", "touch: ")
	if !slices.ContainsFunc(anthropic.Requests(), func(req model.Request) bool { return strings.Contains(req.Prompt, finding) }) {
		t.Error("what Codex found did not reach Claude")
	}
}
