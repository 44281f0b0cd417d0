package conformance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

const claudeSettings = ".claude/settings.json"

// withSandbox turns on Claude Code's own sandbox, and gives it what that needs.
func (u *user) withSandbox() {
	if runtime.GOOS == "linux" {
		bwrap, socat := testkit.Tool(u.t, "bwrap"), testkit.Tool(u.t, "socat")
		u.setenv("PATH=" + proc.Getenv(u.env, "PATH") + ":" + filepath.Dir(bwrap) + ":" + filepath.Dir(socat))
	}
	u.writeHome(claudeSettings, `{"sandbox": {"enabled": true, "network": {"allowedDomains": ["example.com"]}}}`)
}

func TestConfinedWorkerWithASandboxOfItsOwn(t *testing.T) {
	testkit.NeedConfinement(t)
	for name, turnOn := range map[string]func(*user){
		"claude": (*user).withSandbox,
		"gemini": func(u *user) {
			u.writeHome(".gemini/settings.json", `{"tools": {"sandbox": true},`+model.GeminiSettings[1:])
		},
		"grok": func(u *user) { u.writeHome(".grok/config.toml", "[sandbox]\nprofile = \"workspace\"\n") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := named(name)
			u := w.real(t, model.Steps(w.run("echo new >file"), pass))
			turnOn(u)
			u.commit()
			u.works(w.invoke())
			u.wantIn(u.done(), "maker: "+name+"'s own sandbox is turned off", "network", "rules.confine")
			u.wantIn(u.team("doctor").stdout, "own sandbox is turned off")
		})
	}
}

func TestTeamInsideTheHostsSandbox(t *testing.T) {
	t.Parallel()
	w := named("claude")
	u := w.real(t, byPrompt(map[string][]model.Response{"HOST": {w.run("team roster show --session"), w.run("team run --session anything")}}))
	u.withSandbox()
	if runtime.GOOS == "darwin" || exec.Command(testkit.Tool(t, "bwrap"), "--unshare-all", "--ro-bind", "/", "/", "true").Run() != nil {
		t.Skip("this takes a stored login in a file, and a machine that lets bubblewrap start")
	}
	u.commit()
	u.subscribe()
	u.setenv("PATH=" + filepath.Dir(testkit.Binary(t, "team")) + ":" + proc.Getenv(u.env, "PATH"))
	host := func() []model.ToolResult {
		cmd := exec.Command(testkit.Agent(t, "claude"), "-p", "HOST", "--allowedTools", "Bash")
		cmd.Dir, cmd.Env = u.dir, u.env
		u.finish(cmd)
		return u.last().Results
	}
	for _, result := range host() {
		u.wantIn(result.Text, "inside Claude Code's sandbox", "team setup permissions")
	}

	if u.wantIn(u.team("setup", "permissions").stdout, "sandbox.excludedCommands", "the sandbox is unchanged"); u.team("setup", "permissions", "--yes").code != 0 {
		t.Fatal("the entry was not added")
	}
	t.Cleanup(func() { u.team("stop") })
	for _, result := range host() {
		if result.IsError || strings.Contains(result.Text, "sandbox,") {
			t.Errorf("outside the sandbox: %+v", result)
		}
	}
}

func TestConfinedClaudeWithOrdinarySettings(t *testing.T) {
	testkit.NeedConfinement(t)
	t.Parallel()
	w := named("claude")
	u := w.real(t, byPrompt(map[string][]model.Response{"WORK": {
		w.run("echo $FROM_HOOK >hook.txt"), w.run("touch asked.txt"),
		w.write(".pre-commit-config.yaml", "made"), w.write(".vscode/settings.json", "made"), w.write(".git/hooks/pre-push", "made"),
	}}))
	u.commit()
	u.env = proc.Unsetenv(u.env, "ANTHROPIC_API_KEY")
	u.writeHome(claudeSettings, `{"permissions": {"ask": ["Bash", "Bash(touch *)"]},
		"apiKeyHelper": "echo helped-key >~/.key-cache && cat ~/.key-cache",
		"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo export FROM_HOOK=made >>$CLAUDE_ENV_FILE"}]}]}}`)
	for range 2 { // a new conversation, and a resumed one
		u.write("hook.txt", "")
		last := u.ask("-w", "--confine", "WORK")
		u.wantIn(last.Keys, "helped-key")
		for name, want := range map[string]string{"hook.txt": "made", ".pre-commit-config.yaml": "made", ".vscode/settings.json": "made", ".git/hooks/pre-push": ""} {
			if got := u.read(name); got != want {
				t.Errorf("%s holds %q, want %q: %+v", name, got, want, last.Results)
			}
		}
	}
	if _, err := os.Stat(u.path("asked.txt")); err == nil {
		t.Error("a command ran that the user wants to be asked about")
	}
	u.leftNoProcess()
}

func TestKeyHelperThatFailsIsNamed(t *testing.T) {
	testkit.NeedConfinement(t)
	t.Parallel()
	u := named("claude").real(t, refusing(401))
	u.env = proc.Unsetenv(u.env, "ANTHROPIC_API_KEY")
	u.writeHome(claudeSettings, `{"apiKeyHelper": "echo the vault is sealed >&2; exit 1"}`)
	u.wantIn(u.fails(77, "logged_out", "--confine", "hi").stderr, "the vault is sealed", "mend the apiKeyHelper")
}

func TestInstalledRulesOpenNoOtherWorktree(t *testing.T) {
	t.Parallel()
	w := named("claude")
	u := w.real(t, func(req model.Request) model.Response {
		return model.Steps(w.write(strings.TrimSpace(req.Prompt), "made"), model.Say("ok"))(req)
	})
	u.team("setup", "permissions", "--yes")
	trees := filepath.Join(u.home, "agent-team-state/worktrees/1")
	u.dir = filepath.Dir(testkit.WriteFile(t, filepath.Join(trees, "api", "README"), ""))
	if err := os.Symlink(u.home, u.path("link")); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]bool{
		trees + "/api/own": true, trees + "/api-tests/file": false, trees + "/api/../web/file": false,
		trees + "/api/link/.bashrc": false, u.home + "/agent-team/runs/1/journal.jsonl": false,
	} {
		last := u.ask("-w", "-n", "--", path)
		if _, err := os.Stat(filepath.Clean(path)); err == nil != want {
			t.Errorf("%s was written: %v; %+v", path, !want, last.Results)
		}
	}
}

// The administrator's folder exists only in a mount namespace of the test's own.
func TestClaudeStartsWithManagedServers(t *testing.T) {
	t.Parallel()
	u := named("claude").real(t, byPrompt(nil))
	u.writeHome("etc/claude-code/managed-mcp.json", `{"mcpServers": {}}`)
	mount := fmt.Sprintf(`mount -t overlay overlay -o lowerdir=%s/etc:/etc /etc && exec "$@"`, u.home)
	inside := []string{"--mount", "--map-root-user", "sh", "-c", mount, "sh"}
	if exec.Command("unshare", append(inside, "true")...).Run() != nil {
		t.Skip("no mount namespace is to be had")
	}
	u.program, u.wrapper.flags = "unshare", append(inside, u.program)
	u.ask("hi")
	u.ask("-w", "hi")
}
