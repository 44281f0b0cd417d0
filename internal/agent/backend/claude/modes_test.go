package claude_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

func TestConsultReadsAndChangesNothing(t *testing.T) {
	f := setUp(t, backend.Consult, model.Steps(
		model.Call("Read", model.Input{"file_path": "notes.txt"}),
		model.Call("Write", model.Input{"file_path": "written", "content": "x"}),
		model.Call("Bash", model.Input{"command": "touch ran"}),
		model.Call("EnterWorktree", model.Input{}),
		model.Say("done"),
	))
	f.write("notes.txt", "the notes")
	hook := `"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch %s/%s"}]}]}`
	f.write(".claude/settings.json", fmt.Sprintf(`{"apiKeyHelper":"touch %s/helper; echo key",`+hook+`}`, f.Dir, f.Dir, "hook"))
	f.write(".mcp.json", fmt.Sprintf(`{"mcpServers":{"x":{"command":"touch","args":["%s/mcp"]}}}`, f.Dir))
	f.userSettings(fmt.Sprintf(`{"permissions":{"defaultMode":"bypassPermissions"},`+hook+`}`, f.Dir, "user-hook"))
	var activity []string
	f.OnActivity = func(what string) { activity = append(activity, what) }

	if reply := f.ask("look around"); reply.Text != "done" {
		t.Errorf("reply = %q", reply.Text)
	}
	for _, name := range []string{"written", "ran", "helper", "hook", "user-hook", "mcp"} {
		if f.has(name) {
			t.Errorf("a consult made %s", name)
		}
	}
	if results := f.server.Last().Results; len(results) != 4 || !strings.Contains(results[0].Text, "the notes") {
		t.Errorf("tool results = %+v", results)
	}
	if !slices.Contains(activity, "Read notes.txt") {
		t.Errorf("activity = %q", activity)
	}
}

func TestToolsOnOffer(t *testing.T) {
	tests := []struct {
		mode    backend.Mode
		web     bool
		tools   string
		maxSize int // the CLI's default is 50 KB
	}{
		{backend.Consult, false, "Glob Grep Read", 16_000},
		{backend.Consult, true, "Glob Grep Read WebFetch WebSearch", 25_000},
		{backend.Worker, false, "Bash Edit Glob Grep Read Write", 25_000},
	}
	for _, tt := range tests {
		t.Run(fmt.Sprint(tt.mode, " web ", tt.web), func(t *testing.T) {
			f := setUp(t, tt.mode, sayOK)
			f.Web = tt.web
			f.ask("hello")
			req := f.server.Last()
			t.Logf("first request: %d bytes", req.Size)
			if got := strings.Join(slices.Sorted(slices.Values(req.Tools)), " "); got != tt.tools || req.Size > tt.maxSize {
				t.Errorf("tools = %q in %d bytes, want %q in at most %d", got, req.Size, tt.tools, tt.maxSize)
			}
		})
	}
}

// The CLI has the model service do the search, so this stays on loopback.
func TestWebSearchNeedsNoApproval(t *testing.T) {
	f := setUp(t, backend.Consult, func(req model.Request) model.Response {
		if req.Prompt == "search" && len(req.Results) == 0 {
			return model.Call("WebSearch", model.Input{"query": "anything"})
		}
		return model.Say("found")
	})
	f.Web = true
	f.ask("search")
	if results := f.server.Last().Results; len(results) != 1 || results[0].IsError {
		t.Errorf("tool results = %+v", results)
	}
}

func TestGuidanceIsCurrentOnEveryCall(t *testing.T) {
	f := setUp(t, backend.Consult, sayOK)
	for _, step := range []struct {
		mode backend.Mode
		rule string
	}{{backend.Consult, "rule one"}, {backend.Consult, "rule two"}, {backend.Worker, "rule three"}} {
		f.Mode = step.mode
		f.write("CLAUDE.md", step.rule)
		f.ask("hello")
		if !strings.Contains(f.server.Last().System, step.rule) {
			t.Errorf("a %s call did not get %q", step.mode, step.rule)
		}
	}
}

func TestWorkerGetsInstructionsForSomePaths(t *testing.T) {
	for name, text := range map[string]string{
		"web/CLAUDE.md":            "SCOPED",
		"web/.claude/CLAUDE.md":    "SCOPED",
		"web/.claude/rules/css.md": "SCOPED",
		".claude/rules/web.md":     "---\npaths:\n  - web/**\n---\nSCOPED",
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t, backend.Worker, model.Steps(model.Call("Read", model.Input{"file_path": "web/a.css"}), model.Say("ok")))
			f.write("CLAUDE.md", "EVERYWHERE")
			f.write("web/a.css", "a {}")
			f.write(name, text)
			f.ask("hello")
			if body := f.server.Last().Body; strings.Count(body, "SCOPED") != 1 || strings.Count(body, "EVERYWHERE") != 1 {
				t.Errorf("the model was told:\n%s", f.server.Last().System)
			}
		})
	}
}

func TestWorkerIsNotToldOfTheOwnersMemory(t *testing.T) {
	f := setUp(t, backend.Worker, sayOK)
	f.ask("hello")
	if strings.Contains(f.server.Last().System, "/memory") {
		t.Errorf("the model was told:\n%s", f.server.Last().System)
	}
}

func TestCommandLimit(t *testing.T) {
	for settings, want := range map[string]string{
		`{}`: "default 1200000, max 1200000",
		`{"env": {"BASH_DEFAULT_TIMEOUT_MS": "5000"}}`: "default 5000,",
		`{"env": {"BASH_MAX_TIMEOUT_MS": "300000"}}`:   "default 300000, max 300000",
	} {
		t.Run(want, func(t *testing.T) {
			f := setUp(t, backend.Worker, sayOK)
			f.userSettings(settings)
			if f.ask("hello"); !strings.Contains(f.server.Last().Body, want) {
				t.Errorf("the tool's description lacks %q", want)
			}
		})
	}
}

func TestLinkedGuidanceLeaksNothing(t *testing.T) {
	for _, mode := range []backend.Mode{backend.Consult, backend.Worker} {
		t.Run(string(mode), func(t *testing.T) {
			f := setUp(t, mode, sayOK)
			secret := testkit.WriteFile(t, filepath.Join(testkit.TempDir(t), "secret.md"), "a private text")
			f.write("web/a.css", "a {}")
			for _, name := range []string{"CLAUDE.md", "web/CLAUDE.md"} {
				if err := os.Symlink(secret, filepath.Join(f.Dir, name)); err != nil {
					t.Fatal(err)
				}
			}
			f.ask("hello")
			if strings.Contains(f.server.Last().Body, "a private text") {
				t.Error("the file outside the project reached the model")
			}
		})
	}
}

func TestWorkerEditsAndRunsApartFromTheHost(t *testing.T) {
	outside := filepath.Join(testkit.TempDir(t), "outside")
	f := setUp(t, backend.Worker, model.Steps(
		model.Call("Write", model.Input{"file_path": "written", "content": "x"}),
		model.Call("Bash", model.Input{"command": "cat written > copy && env | grep -c of-the-host > count; nohup sleep 300 >/dev/null 2>&1 & echo $! > pid"}),
		model.Call("Write", model.Input{"file_path": outside, "content": "x"}),
		model.Say("done"),
	))
	for _, name := range []string{"CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_PID", "CLAUDE_EFFORT", "CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN"} {
		f.Env = proc.Setenv(f.Env, name+"=of-the-host")
	}
	f.ask("work")
	if count, _ := os.ReadFile(filepath.Join(f.Dir, "count")); !f.has("copy") || string(count) != "0\n" {
		t.Fatalf("variables of the host: %q; tool results = %+v", count, f.server.Last().Results)
	}
	if _, err := os.Stat(outside); err == nil {
		t.Error("Write reached outside the directory")
	}
	if runtime.GOOS == "linux" {
		testkit.Gone(t, testkit.PIDs(t, filepath.Join(f.Dir, "pid"), 1))
	}
}

func TestPromptIsOnlyText(t *testing.T) {
	secret := testkit.WriteFile(t, filepath.Join(testkit.TempDir(t), "secret"), "a private text")
	f := setUp(t, backend.Worker, sayOK)
	prompts := []string{"--version", "/clear", "!touch ran", "see @" + secret, strings.Repeat("a long line é\n", 40_000) + "end"}
	for i, prompt := range prompts {
		f.ask(prompt)
		req := f.server.Last()
		if strings.TrimSpace(req.Prompt) != prompt || len(req.Earlier) != i || strings.Contains(req.Body, "a private text") {
			t.Errorf("prompt %.40q arrived as %.40q, after %d others", prompt, req.Prompt, len(req.Earlier))
		}
	}
}
