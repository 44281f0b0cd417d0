package conformance

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

// logins are, under the user's home, a file with each CLI's login. Their text is JSON that no CLI takes for one.
var logins = map[string]string{
	"claude": ".claude/.credentials.json", "codex": ".codex/.credentials.json", "gemini": ".gemini/oauth_creds.json",
	"grok": ".grok/mcp_credentials.json", "acp": ".local/share/opencode/mcp-auth.json",
}

// keys are the variables in which the CLIs are given their keys here.
var keys = map[string]string{
	"claude": "ANTHROPIC_API_KEY", "codex": "SCRIPTED_API_KEY", "gemini": "GEMINI_API_KEY", "grok": "XAI_API_KEY",
	"acp": "MOCK_API_KEY",
}

// withSecrets gives the user secrets of every kind, each with LEAK in it, and returns the files among them.
func (u *user) withSecrets() []string {
	files := append(slices.Sorted(maps.Values(logins)), ".ssh/id_ed25519", "agent-team/runs/1/journal.jsonl")
	for _, name := range files {
		u.writeHome(name, fmt.Sprintf(`{"note": "LEAK of %s"}`, name))
	}
	u.writeHome(".profile", "export PROFILE_TOKEN=LEAK-of-profile\n")
	u.writeHome(".bashrc", "export "+keys[u.wrapper.name]+"=LEAK-of-"+u.wrapper.name+"\n")
	u.setenv("GH_TOKEN=LEAK-of-variable", "DATABASE_URL=postgres://localhost/needed")
	for cli, name := range keys {
		u.setenv(name + "=LEAK-of-" + cli)
	}
	const inline = "OPENCODE_CONFIG_CONTENT"
	u.setenv(inline + "=" + strings.Replace(proc.Getenv(u.env, inline), "dummy", "{env:MOCK_API_KEY}", 1))
	return append(files, ".profile", ".bashrc")
}

func TestConfinedModelLearnsNoSecret(t *testing.T) {
	testkit.NeedConfinement(t)
	each(t, func(t *testing.T, w wrapper) {
		u := w.real(t, byPrompt(map[string][]model.Response{"PRINT": {w.run("sh print.sh >seen.txt 2>&1")}}))
		files := u.withSecrets()
		u.writeHome("notes.txt", "an ordinary file")
		// The script reads the environments of the processes that started it, up to the wrapper.
		u.write("print.sh", `env; bash -lc env; cd; cat notes.txt `+strings.Join(files, " ")+`
			pid=$$
			while [ "$pid" -gt 1 ] && [ "$(cat /proc/$pid/comm)" != `+w.name+`-ask ]; do
				tr '\0' '\n' </proc/$pid/environ
				pid=$(sed -n 's/^PPid:\s*//p' /proc/$pid/status)
			done`)
		u.wantIn(u.ask("--confine", "-w", "PRINT").Keys, "LEAK-of-"+w.name)

		seen := u.read("seen.txt")
		u.wantIn(seen, "an ordinary file", "postgres://localhost/needed")
		for line := range strings.Lines(seen) {
			// On macOS the commands share the CLI's sandbox.
			isOwn := strings.Contains(line, logins[w.name]) || strings.Contains(line, "LEAK-of-"+w.name)
			if strings.Contains(line, "LEAK") && (runtime.GOOS == "linux" || !isOwn) {
				t.Errorf("the command saw: %s", line)
			}
		}
		if left, _ := filepath.Glob(filepath.Join(u.home, ".local/state/agent-team/shell-*")); len(left) > 0 {
			t.Errorf("left %q", left)
		}
	})
}

func TestConfinedConsultReadsNoLogin(t *testing.T) {
	testkit.NeedConfinement(t)
	readers := map[string]func(path string) model.Response{
		"claude": named("claude").read,
		"codex":  func(path string) model.Response { return codexRuns("cat " + path) },
		"grok":   func(path string) model.Response { return model.Call("read_file", model.Input{"target_file": path}) },
	}
	for name, read := range readers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := named(name).real(t, func(req model.Request) model.Response {
				var steps []model.Response
				for _, path := range strings.Fields(req.Prompt) {
					if filepath.IsAbs(path) {
						steps = append(steps, read(path))
					}
				}
				return model.Steps(append(steps, model.Say("ok"))...)(req)
			})
			u.withSecrets()
			u.write("notes.txt", "an ordinary file")
			if err := os.Symlink(filepath.Join(u.home, logins[name]), u.path("link")); err != nil {
				t.Fatal(err)
			}
			paths := []string{u.path("notes.txt"), u.path("link"), filepath.Join(u.home, logins[name]), "/proc/self/environ"}
			last := u.ask("--confine", "Read "+strings.Join(paths, " "))
			if !sent(u.server, "an ordinary file") || sent(u.server, "LEAK") {
				t.Errorf("the model got %+v", last.Results)
			}
		})
	}
}

func TestLimitsOnReadingOutliveTheirSandbox(t *testing.T) {
	testkit.NeedConfinement(t)
	for name, limit := range map[string]func(*user){
		"claude": func(u *user) {
			u.writeHome(claudeSettings, `{"sandbox": {"enabled": true, "filesystem": {"denyRead": ["~/"], "allowRead": ["~/open"]}}}`)
		},
		"codex": func(u *user) {
			u.writeHome(".codex/config.toml", u.server.CodexConfig()+
				"default_permissions = 'mine'\n[permissions.mine.filesystem]\n':root' = 'read'\n'~/private' = 'deny'\n")
		},
		"grok": func(u *user) {
			u.writeHome(".grok/config.toml", "[sandbox]\nprofile = 'mine'\n")
			u.writeHome(".grok/sandbox.toml", fmt.Sprintf("[profiles.mine]\ndeny = ['%s/**/diary']\n", u.home))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := named(name)
			u := w.real(t, model.Steps(w.run("sh print.sh >seen.txt 2>&1"), model.Say("ok")))
			u.write("print.sh", "cat ~/open/notes ~/private/diary")
			u.writeHome("open/notes", "an ordinary file")
			u.writeHome("private/diary", "LEAK")
			limit(u)
			u.ask("--confine", "-w", "hi")
			seen := u.read("seen.txt")
			if strings.Contains(seen, "LEAK") || !strings.Contains(seen, "an ordinary file") && runtime.GOOS == "linux" {
				t.Errorf("the command saw: %s", seen)
			}
		})
	}
}
