package cli

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

const (
	// halfRight passes its own test, so that only the verifier can catch it.
	halfRight = "package calc\n\nfunc Abs(n int) int { return -n }\n"
	absTest   = "package calc\n\nimport \"testing\"\n\nfunc TestAbs(t *testing.T) {\n\tif Abs(-2) != 2 {\n\t\tt.Fail()\n\t}\n}\n"
	finding   = "Abs(2) is -2"
)

// goProject is a small committed Go module, and the environment of a user who has no team.json.
type goProject struct {
	t   *testing.T
	dir string
	env []string
}

func newGoProject(t *testing.T, pairs ...string) goProject {
	t.Helper()
	p := goProject{t, testkit.TempDir(t), testkit.Env(t, pairs...)}
	testkit.WriteFile(t, filepath.Join(p.dir, "go.mod"), "module calc\n\ngo 1.21\n")
	testkit.WriteFile(t, filepath.Join(p.dir, "calc.go"), "// Package calc does sums.\npackage calc\n")
	p.run(0, "sh", "-ec", "git init -q; git add -A; git -c user.name=User -c user.email=user@example.com commit -qm start")
	return p
}

func (p goProject) run(wantCode int, program string, args ...string) (stdout, stderr string) {
	p.t.Helper()
	var out, errs bytes.Buffer
	cmd := exec.CommandContext(p.t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.dir, p.env, &out, &errs
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != wantCode {
		p.t.Fatalf("%s: %v, want exit code %d\n%s%s", cmd, err, wantCode, &out, &errs)
	}
	return out.String(), errs.String()
}

// absTeam plays every seat. It tells them apart by their tools and their material, so that the prompts may be reworded.
func absTeam(req model.Request) model.Response {
	var steps []model.Response
	works, again := slices.Contains(req.Tools, "Write"), len(req.Earlier) > 0
	switch {
	case slices.Contains(req.Tools, "StructuredOutput"):
		steps = append(steps, model.Call("StructuredOutput", map[string]any{"subtasks": []any{map[string]any{
			"id": "abs", "tier": "default", "goal": "Add Abs.", "acceptance": []string{"Abs is never negative."}, "test": "go test -v ./...",
		}}}), model.Say("Planned."))
	case works && !again:
		steps = append(steps,
			model.Call("Write", model.Input{"file_path": "abs.go", "content": halfRight}),
			model.Call("Write", model.Input{"file_path": "abs_test.go", "content": absTest}),
			model.Call("Bash", model.Input{"command": `go version && echo "port: ${TEAM_PORT:+given}"`}),
			model.Say("Added Abs."))
	case works:
		steps = append(steps,
			model.Call("Read", model.Input{"file_path": "abs.go"}),
			model.Call("Edit", model.Input{"file_path": "abs.go", "old_string": "-n", "new_string": "max(n, -n)"}),
			model.Say("Mended."))
	case strings.Contains(req.Prompt, "max(n, -n)") && again:
		return model.Say("F1: fixed\nVERDICT: pass")
	case strings.Contains(req.Prompt, "max(n, -n)"):
		return model.Say("VERDICT: pass")
	case strings.Contains(req.Prompt, "return -n"):
		return model.Say("BUGS\n- [F1] blocking: abs.go:3 " + finding + "\n\nVERDICT: fail")
	default:
		return model.Say("VERDICT: approve")
	}
	return model.Steps(steps...)(req)
}

func TestRunWithRealClaude(t *testing.T) {
	t.Parallel()
	claude := testkit.Agent(t, "claude")
	server := model.Start(t, absTeam)
	p := newGoProject(t, append(server.ClaudeEnv(), "CLAUDE_ASK_BIN="+claude, testkit.GoCache(t))...)

	status, progress := p.run(0, testkit.Binary(t, "team"), "run", "--json", "add Abs, with a test")

	for path, want := range map[string]string{
		"status": "done", "applied": "true", "calls": "7", "cost_complete": "true",
		"subtasks.0.executor": "sonnet", "subtasks.0.verifier": "opus", "subtasks.0.attempts": "2",
	} {
		if got := gjson.Get(status, path).String(); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
	if gjson.Get(status, "cost_usd").Float() <= 0 {
		t.Errorf("the status has no cost:\n%s", status)
	}
	mentions(t, progress, "bundled members", "gate green: go test", finding)
	if changed, _ := p.run(0, "git", "status", "--porcelain"); changed != "?? abs.go\n?? abs_test.go\n" {
		t.Errorf("the project's changes are:\n%s", changed)
	}
	if code, _ := os.ReadFile(filepath.Join(p.dir, "abs.go")); !strings.Contains(string(code), "max(n, -n)") {
		t.Errorf("abs.go lacks the rework:\n%s", code)
	}
	for what, holds := range map[string]func(model.Request) bool{
		"the verifier got the result of go test": func(req model.Request) bool {
			return strings.Contains(req.Model, "opus") && strings.Contains(req.Prompt, "is green: 1 test passed")
		},
		"the executor's shell had go, and the worktree's environment": func(req model.Request) bool {
			return strings.Contains(req.Body, "port: given")
		},
		"the finding reached the conversation that wrote the code": func(req model.Request) bool {
			return strings.Contains(req.Model, "sonnet") && strings.Contains(req.Prompt, finding) && strings.Contains(req.Body, "Added Abs.")
		},
	} {
		if !slices.ContainsFunc(server.Requests(), holds) {
			t.Errorf("no request shows that %s", what)
		}
	}
}

func TestRunWithoutAnAgent(t *testing.T) {
	t.Parallel()
	refused := func(t *testing.T, p goProject, hint string) {
		t.Helper()
		team := testkit.Binary(t, "team")
		_, stderr := p.run(2, team, "run", "add Abs")
		mentions(t, stderr, hint, "team demo")
		if runs, _ := p.run(0, team, "runs", "--json"); strings.TrimSpace(runs) != "[]" {
			t.Errorf("a run was recorded: %s", runs)
		}
	}
	t.Run("not installed", func(t *testing.T) {
		refused(t, newGoProject(t), "npm install -g @anthropic-ai/claude-code")
	})
	t.Run("not logged in", func(t *testing.T) {
		server := model.Start(t, absTeam)
		env := append(server.ClaudeEnv(), "ANTHROPIC_API_KEY=", "CLAUDE_ASK_BIN="+testkit.Agent(t, "claude"))
		refused(t, newGoProject(t, env...), "claude auth login")
		if n := len(server.Requests()); n > 0 {
			t.Errorf("the model was asked %d times", n)
		}
	})
}

func mentions(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}
