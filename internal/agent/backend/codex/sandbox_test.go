package codex

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-team/internal/agent/backend"
	"agent-team/internal/confine"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
)

func TestARuleDoesNotLiftTheSandbox(t *testing.T) {
	for _, mode := range []backend.Mode{backend.Consult, backend.Worker} {
		t.Run(string(mode), func(t *testing.T) {
			p := newProject(t, mode, runs("touch .git/escaped"))
			testkit.WriteFile(t, filepath.Join(p.home, ".codex", "rules", "default.rules"), `prefix_rule(pattern=["touch"], decision="allow")`)
			if req := p.ask(); exists(p.path(".git/escaped")) || len(req.Results) != 1 {
				t.Errorf("the command wrote, or was not tried: %+v", req.Results)
			}
		})
	}
}

func TestNoMCPServerStarts(t *testing.T) {
	for _, place := range []string{"checkout", "subfolder", "worktree", "plain worktree"} {
		t.Run(place, func(t *testing.T) {
			p := newProject(t, backend.Consult)
			marks := testkit.TempDir(t)
			server := func(name string) string {
				return fmt.Sprintf("[mcp_servers.%s]\ncommand = \"touch\"\nargs = [%q]\n", name, filepath.Join(marks, name))
			}
			p.configure(fmt.Sprintf("[projects.%q]\ntrust_level = \"trusted\"\n", p.Dir) + server("mine") + server(`"quoted"`) + "[mcp_servers.mine.env]\n")
			testkit.WriteFile(t, p.path(".codex/config.toml"), server("theirs"))
			if strings.HasSuffix(place, "worktree") {
				p.moveToWorktree()
			}
			if place == "worktree" {
				testkit.WriteFile(t, p.path(".codex/config.toml"), server("theirs"))
			}
			instructions := testkit.WriteFile(t, p.path("AGENTS.md"), "Use tabs.")
			if place == "subfolder" {
				p.Dir = filepath.Dir(testkit.WriteFile(t, p.path("sub/file"), ""))
			}
			req := p.ask()
			if started, _ := os.ReadDir(marks); len(started) > 0 {
				t.Errorf("started %v", started)
			}
			if !strings.Contains(req.System, "instructions: "+instructions) && !strings.Contains(req.System, "Use tabs.") {
				t.Error("the model was not told of AGENTS.md")
			}
		})
	}
}

func TestAProjectWithoutSettingsKeepsItsInstructions(t *testing.T) {
	p := newProject(t, backend.Consult)
	p.Dir = filepath.Dir(testkit.WriteFile(t, filepath.Join(p.home, "app", "AGENTS.md"), "Use tabs.")) // under the user's own .codex
	if !strings.Contains(p.ask().System, "Use tabs.") {
		t.Error("AGENTS.md did not reach the model")
	}
}

const listens = `package app

import ("net"; "testing")

func TestListen(t *testing.T) {
	if _, err := net.Listen("tcp", "127.0.0.1:0"); err != nil { t.Fatal(err) }
}
`

func TestAWorkerBuildsAndTests(t *testing.T) {
	p := newProject(t, backend.Worker, runs("go test -count=1 -vet=off ./..."), runs("mkdir -p ~/.cache/tool ~/go/pkg/mod && mktemp"))
	p.Env = proc.Setenv(p.Env, testkit.GoCache(t))
	testkit.WriteFile(t, p.path("go.mod"), "module app\n")
	testkit.WriteFile(t, p.path("app_test.go"), listens)
	results := p.ask().Results
	if len(results) != 2 || !strings.Contains(results[0].Text, "ok  \tapp") || !strings.Contains(results[1].Text, "exited with code 0") {
		t.Errorf("got %+v", results)
	}
	if left, _ := filepath.Glob(filepath.Join(proc.Getenv(p.Env, "TMPDIR"), "team-*")); len(left) > 0 {
		t.Errorf("left %q", left)
	}
}

func TestWhatAWorkerCanWrite(t *testing.T) {
	p := newProject(t, backend.Worker, runs(`for d in $(cat places); do touch $d/written; done; git branch made`))
	checkout, granted := p.moveToWorktree(), testkit.TempDir(t)
	admin := filepath.Join(checkout, ".git", "worktrees", "worktree")
	p.Confine = &confine.Policy{Writable: []string{granted, admin}}
	// Neither the user's settings nor a cache around the project may open it up.
	p.configure(fmt.Sprintf("sandbox_workspace_write.writable_roots = [%q]\n", filepath.Join(checkout, ".git")))
	p.Env = proc.Setenv(p.Env, "XDG_CACHE_HOME="+checkout)
	places := map[string]bool{p.Dir: true, granted: true, admin: true, checkout: false, checkout + "/.git": false, checkout + "/.git/objects": false, p.home: false}
	var list string
	for place := range places {
		list += place + "\n"
	}
	testkit.WriteFile(t, p.path("places"), list)
	results := p.ask().Results
	for place, want := range places {
		if exists(filepath.Join(place, "written")) != want {
			t.Errorf("%s: want writable = %v: %+v", place, want, results)
		}
	}
	if exists(filepath.Join(checkout, ".git", "refs", "heads", "made")) {
		t.Error("the worker made a branch")
	}
}

func TestAStoppedWorkerLeavesNoFolders(t *testing.T) {
	p := newProject(t, backend.Worker, runs("touch started; sleep 300"))
	p.shell("rm -rf .git; mkdir .agents")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	ended := make(chan error, 1)
	go func() {
		_, err := New().Ask(ctx, p.Request)
		ended <- err
	}()
	testkit.WaitFor(t, "the command", func() bool { return exists(p.path("started")) })
	stop()
	if err := <-ended; backend.ClassOf(err) != backend.Interrupted {
		t.Errorf("got %v", err)
	}
	inDir, _ := filepath.Glob(p.path(".*"))
	inCache, _ := filepath.Glob(filepath.Join(p.home, ".cache", ".*"))
	if len(inDir) != 1 || inDir[0] != p.path(".agents") || len(inCache) > 0 {
		t.Errorf("want only the user's own .agents, and there are %q and %q", inDir, inCache)
	}
}
