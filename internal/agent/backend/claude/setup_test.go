package claude_test

import (
	"os"
	"path/filepath"
	"testing"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/backend/claude"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	"agent-team/internal/testkit/modelserver"
)

func TestMain(m *testing.M) {
	proc.Main()
	os.Exit(m.Run())
}

// fixture is the real CLI in an empty project, talking to a scripted model. Tests edit the request before they ask.
type fixture struct {
	backend.Request
	t      *testing.T
	server *modelserver.Server
}

func setUp(t *testing.T, mode backend.Mode, script modelserver.Script) *fixture {
	t.Helper()
	t.Parallel()
	program := testkit.Agent(t, "claude")
	server := modelserver.Start(t, script)
	env := testkit.Env(t, append(server.ClaudeEnv(), "CLAUDE_ASK_BIN="+program)...)
	return &fixture{backend.Request{Dir: testkit.TempDir(t), Mode: mode, Env: env}, t, server}
}

// try makes a call, and has the next one go on with its conversation.
func (f *fixture) try(prompt string) (backend.Reply, error) {
	f.Prompt = prompt
	reply, err := claude.New().Ask(f.t.Context(), f.Request)
	f.Session = reply.Session
	return reply, err
}

func (f *fixture) ask(prompt string) backend.Reply {
	f.t.Helper()
	reply, err := f.try(prompt)
	if err != nil {
		f.t.Fatalf("ask %q: %v", prompt, err)
	}
	return reply
}

func (f *fixture) write(name, text string) string {
	return testkit.WriteFile(f.t, filepath.Join(f.Dir, name), text)
}

func (f *fixture) userSettings(text string) {
	testkit.WriteFile(f.t, filepath.Join(proc.Getenv(f.Env, "HOME"), ".claude", "settings.json"), text)
}

func (f *fixture) has(name string) bool {
	_, err := os.Lstat(filepath.Join(f.Dir, name))
	return err == nil
}

var sayOK = modelserver.Steps(modelserver.Say("ok"))
