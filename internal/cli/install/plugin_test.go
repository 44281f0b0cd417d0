package install

import (
	"path/filepath"
	"testing"

	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

func TestTheCheckoutIsAPlugin(t *testing.T) {
	claude := testkit.Agent(t, "claude")
	m := newMachine(t, "source")
	server := model.Start(t, model.Steps(model.Say("Done.")))
	m.env = testkit.Env(t, server.ClaudeEnv()...)
	for _, target := range []string{".", ".claude-plugin/plugin.json"} {
		m.run(0, claude, "plugin", "validate", filepath.Join(testkit.Root(), target))
	}

	// Installing copies the whole folder, and this checkout also holds the pinned CLIs.
	m.copyIn("clone", ".claude-plugin", "skills")
	m.run(0, claude, "plugin", "marketplace", "add", m.path("clone"))
	m.run(0, claude, "plugin", "install", "agent-team@agent-team")
	m.run(0, claude, "-p", "/team tidy up")
	m.says(server.Last().Body, "team roster show", "tidy up")
}
