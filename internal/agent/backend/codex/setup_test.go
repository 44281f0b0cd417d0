package codex

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

func TestMain(m *testing.M) {
	proc.Main()
	os.Exit(m.Run())
}

// project is a repository in which the real CLI talks to a scripted model. Tests edit the request before they ask.
type project struct {
	backend.Request
	t      *testing.T
	server *model.Server
	home   string
}

func newProject(t *testing.T, mode backend.Mode, steps ...model.Response) *project {
	t.Helper()
	t.Parallel()
	env := testkit.Env(t, model.CodexEnv, "CODEX_ASK_BIN="+testkit.Agent(t, "codex"))
	p := &project{backend.Request{Dir: testkit.TempDir(t), Mode: mode, Prompt: "hi", Env: env}, t, nil, proc.Getenv(env, "HOME")}
	p.server = model.Start(t, model.Steps(append(steps, model.Say("ok"))...))
	p.configure("")
	p.shell("git init -q; git -c user.name=U -c user.email=u@example.com commit -qm start --allow-empty")
	return p
}

// configure adds text to the user's config.toml.
func (p *project) configure(text string) {
	testkit.WriteFile(p.t, filepath.Join(p.home, ".codex", "config.toml"), p.server.CodexConfig()+text)
}

func (p *project) shell(script string) {
	p.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	if output, err := cmd.CombinedOutput(); err != nil {
		p.t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

// moveToWorktree goes on in a linked worktree, as a run does, and returns the checkout.
func (p *project) moveToWorktree() (checkout string) {
	checkout, worktree := p.Dir, filepath.Join(testkit.TempDir(p.t), "worktree")
	p.shell("git worktree add -q --detach " + worktree)
	p.Dir = worktree
	return checkout
}

func (p *project) path(name string) string { return filepath.Join(p.Dir, name) }

// ask makes a call that must succeed, and returns the last request that it took.
func (p *project) ask() model.Request {
	p.t.Helper()
	if _, err := New().Ask(p.t.Context(), p.Request); err != nil {
		p.t.Fatal(err)
	}
	return p.server.Last()
}

// runs is a command that the model waits for.
func runs(command string) model.Response {
	return model.Call("exec_command", map[string]any{"cmd": command, "yield_time_ms": 30_000, "login": false})
}
