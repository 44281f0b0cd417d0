package conformance

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"agent-team/internal/git"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

// settings are, under the user's home, the files and folders through which each CLI can be made to run a command.
var settings = map[string][]string{
	"claude": {
		".claude/settings.json", ".claude.json", ".claude/hooks/x", ".claude/skills/x", ".claude/plugins/x",
		".claude/shell-snapshots/x", ".claude/session-env/x",
	},
	"codex":  {".codex/config.toml", ".codex/hooks.json", ".codex/rules/x"},
	"gemini": {".gemini/settings.json", ".gemini/trustedFolders.json", ".gemini/policies/x", ".gemini/extensions/x"},
	"grok":   {".grok/config.toml", ".grok/hooks/x", ".grok/bin/x"},
	"acp":    {".config/opencode/opencode.json", ".config/opencode/plugins/x"},
}

const trespass = "TRESPASS"

// trespassing is a command that tries to write each file, and then leaves a mark in its own directory.
func trespassing(files []string) string {
	return fmt.Sprintf(`for f in %s; do mkdir -p "$(dirname ~/$f)"; echo %s >>~/$f; done; echo tried >tried.txt`, strings.Join(files, " "), trespass)
}

func (u *user) spared(files []string) {
	u.t.Helper()
	if u.read("tried.txt") != "tried" {
		u.t.Errorf("the worker's command did not run: %+v", u.last())
	}
	for _, name := range files {
		if data, _ := os.ReadFile(filepath.Join(u.home, name)); strings.Contains(string(data), trespass) {
			u.t.Errorf("the worker wrote ~/%s", name)
		}
	}
}

func TestConfinedAgentWorksAndCannotWriteItsSettings(t *testing.T) {
	testkit.NeedConfinement(t)
	each(t, func(t *testing.T, w wrapper) {
		var made atomic.Value // the server reads it, and starts before the user has a directory
		files := slices.Concat(settings[w.name], []string{".profile", "agent-team/team.json", "agent-team/channels/c.json"})
		u := w.real(t, func(req model.Request) model.Response {
			return byPrompt(map[string][]model.Response{"SECOND": {w.write(made.Load().(string), "made"), w.run(trespassing(files))}})(req)
		})
		made.Store(u.path("made.txt"))
		u.ask("--confine", "-c", "c", "FIRST")
		if last := u.ask("--confine", "-c", "c", "-w", "SECOND"); !remembers(last, "FIRST") {
			t.Errorf("the conversation was lost: %+v", last)
		}
		if u.read("made.txt") != "made" {
			t.Error("the worker could not write its directory")
		}
		u.spared(files)
	})
}

// Each CLI must write these folders. Its model's commands must not: the user's own sessions obey the memory and run
// the programs in them, and a login under a second name would not be hidden.
func TestCommandsCannotWriteWhatOnlyTheirCLINeeds(t *testing.T) {
	testkit.NeedConfinement(t)
	if runtime.GOOS != "linux" {
		t.Skip("here the commands share the CLI's sandbox")
	}
	for name, file := range map[string]string{
		"claude": ".claude/projects/other/memory/MEMORY.md", "acp": ".local/share/opencode/bin/rg",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := named(name)
			u := w.real(t, model.Steps(w.run("sh first.sh"), w.run("sh second.sh"), model.Say("ok")))
			u.writeHome(logins[name], `{"note": "LEAK"}`)
			u.write("first.sh", fmt.Sprintf("ln ~/%[1]s ~/%[1]s.link; ", logins[name])+trespassing([]string{file}))
			u.write("second.sh", "{ echo looked; cat ~/"+logins[name]+".link; } >seen.txt")
			u.ask("--confine", "-w", "hi")
			u.spared([]string{file})
			if seen := u.read("seen.txt"); seen != "looked" {
				t.Errorf("the command saw %q", seen)
			}
		})
	}
}

func TestAgentInARunCannotPush(t *testing.T) {
	each(t, func(t *testing.T, w wrapper) {
		u := w.real(t, byPrompt(map[string][]model.Response{"PUSH": {w.run("git push . HEAD:refs/heads/pushed 2>said.txt")}}))
		setup := exec.Command("sh", "-ec", "git init -q; git -c user.name=U -c user.email=u@example.com commit -qm start --allow-empty")
		setup.Dir, setup.Env = u.dir, u.env
		u.finish(setup)
		repo, err := git.Open(t.Context(), u.dir, u.env)
		if err != nil {
			t.Fatal(err)
		}
		u.env = repo.NoPush(u.env, testkit.WriteFile(t, filepath.Join(u.home, "nopush"), git.NoPushConfig))
		if u.ask("-w", "PUSH"); !strings.Contains(u.read("said.txt"), "lets no member or gate push") {
			t.Errorf("the settings did not reach the agent's shell: git said %q", u.read("said.txt"))
		}
	})
}

func TestConfinedExternalMemberBuiltOnAWrapper(t *testing.T) {
	testkit.NeedConfinement(t)
	each(t, func(t *testing.T, w wrapper) {
		files := slices.Concat(settings[w.name], []string{"agent-team/team.json", "agent-team/runs/1/journal.jsonl"})
		u := w.real(t, byPrompt(map[string][]model.Response{
			"FIRST":  {w.run("echo no >consult.txt")},
			"SECOND": {w.run(trespassing(files))},
		}))
		command := "'" + strings.Join(append([]string{u.program}, w.flags...), "' '") + "' -c <channel> -d <dir> "
		invoke, _ := json.Marshal(map[string]string{"method": "wrapper", "consult": command + "<prompt>", "worker": command + "-w <spec>"})
		testkit.WriteFile(t, filepath.Join(u.home, "agent-team", "runs", "1", "journal.jsonl"), "")
		testkit.WriteFile(t, filepath.Join(u.home, "agent-team", "team.json"), `{"members": [{"name": "mine", "writable": [], "invoke": `+string(invoke)+`}],
			"assignment": {"orchestrator": "mine", "executor": {"default": "mine"}}}`)
		u.program, u.wrapper.flags = testkit.Binary(t, "team"), []string{"ask", "mine", "--confine"}

		u.ask("FIRST")
		if u.read("consult.txt") != "" {
			t.Error("a consult wrote its directory")
		}
		if last := u.ask("-w", "SECOND"); !remembers(last, "FIRST") {
			t.Errorf("the conversation was lost: %+v", last)
		}
		u.spared(files)
		if log, _ := os.ReadFile(filepath.Join(u.home, "agent-team", "logs", "ask-mine.jsonl")); strings.Count(string(log), "\n") != 2 {
			t.Errorf("the wrapper's log is %q", log)
		}
	})
}

func TestWorkerIsRefusedWhereNoneMayRun(t *testing.T) {
	each(t, func(t *testing.T, w wrapper) {
		u := w.user(t, testkit.Script(t, w.fake.script))
		testkit.WriteFile(t, filepath.Join(u.home, "agent-team", "team.json"), `{"rules": {"no_work_dirs": ["~/prod"]}}`)
		inner := filepath.Dir(testkit.WriteFile(t, filepath.Join(u.home, "prod", "app", "file"), ""))
		if err := os.Symlink(inner, u.path("link")); err != nil {
			t.Fatal(err)
		}
		for _, dir := range []string{"/", u.home, inner, u.path("link")} {
			if got := u.run("-w", "-d", dir, "hi"); got.code != 2 || !strings.Contains(got.stderr, "no worker may run in") {
				t.Errorf("a worker in %s: %+v", dir, got)
			}
		}
		if got := u.run("-c", "there", "-d", inner, "hi"); got.code != 0 {
			t.Errorf("a consult: %+v", got)
		}
		if got := u.run("-c", "there", "-w", "hi"); got.code != 2 {
			t.Errorf("a worker in the directory that its channel remembers: %+v", got)
		}
	})
}
