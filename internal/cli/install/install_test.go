package install

import (
	"os"
	"strings"
	"testing"

	"agent-team/internal/testkit"
)

func TestTheRealCheckout(t *testing.T) {
	testkit.Exhaustive(t)
	m := newMachine(t, "unused")
	m.checkout = testkit.Root()
	m.write(".claude/skills/team/SKILL.md", "another skill")
	m.says(m.install(0), "backups/team-skill", "Skill(team)", "the settings are unchanged")
	m.lists(".claude", "skills")
	for _, dir := range []string{".claude", ".agents"} {
		m.says(m.read(dir+"/skills/team/SKILL.md"), "name: team", "/agent-team-state/**")
	}
	m.write("tools/codex", "#!/bin/sh\n")
	m.says(m.install(0, "--grant-permissions"), "added the rules", "sends your code to OpenAI", "codex stays disabled")
	m.says(m.install(0, "--grant-permissions"), "already has the rules")
	m.lists("agent-team/backups", "team-skill")

	m.write(".claude/settings.json", "not JSON")
	m.says(m.install(0), "nothing was changed")
	m.says(m.install(1, "--grant-permissions"), "not fully set up")

	m.says(m.run(0, m.path(".local/bin/claude-ask"), "--version"), "claude-ask")
	m.says(m.run(0, m.path(".local/bin/team"), "roster", "show"), "orchestrator")
	m.install(0, "--uninstall")
	m.lists(".local/bin", "")
	m.lists("agent-team/bin", "")
	m.lists(".claude/skills", "")
	m.lists(".agents/skills", "")
	m.holds("agent-team/backups/team-skill/SKILL.md", "another skill")
}

func TestInstallUpgradeUninstall(t *testing.T) {
	m := newMachine(t, "the source")
	m.says(m.install(0), "is not on PATH", `a\ user/.local/bin:"$PATH"`)
	m.says(m.run(0, m.path(".local/bin/team")), "team 1")
	m.holds("agent-team/team.json", "the starter")
	for name, want := range map[string]os.FileMode{"agent-team": 0o700, "agent-team/team.json": 0o600} {
		info, err := os.Stat(m.path(name))
		m.must(err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has mode %v, want %v", name, info.Mode().Perm(), want)
		}
	}

	m.write("agent-team/team.json", "edited")
	m.write("the source/cmd/team/main.go", program("team 2"))
	m.install(0)
	m.says(m.run(0, m.path(".local/bin/team")), "team 2")
	m.lists("agent-team", "bin team.json team.schema.json")

	m.write("the source/cmd/team/main.go", "not Go")
	m.says(m.install(1), "the build failed")
	m.says(m.run(0, m.path(".local/bin/team")), "team 2")
	m.lists("agent-team/bin", "claude-ask team")

	m.write("agent-team/bin/mine", "a script")
	m.must(os.Symlink(m.path("agent-team/bin/mine"), m.path(".local/bin/mine")))
	m.write(".local/bin/team", "another team")
	m.install(0, "--uninstall")
	m.lists(".local/bin", "mine team")
	m.lists("agent-team/bin", "mine")
	m.holds("agent-team/team.json", "edited")
	m.says(m.install(0, "--uninstall"), "nothing is installed")
}

func TestKeepsWhatIsInTheWay(t *testing.T) {
	m := newMachine(t, "source")
	m.write("agent-team/bin/claude-ask", "the old script")
	m.write(".local/bin/team", "another team")
	m.must(os.Symlink(m.path("agent-team/bin/claude-ask"), m.path(".local/bin/claude-ask")))
	m.says(m.install(0), "backups/claude-ask", "backups/team")
	m.says(m.run(0, m.path(".local/bin/claude-ask")), "claude-ask 1")

	m.write(".local/bin/team", "a third team")
	m.install(0)
	m.lists("agent-team/backups", "claude-ask team team.2")
	m.holds("agent-team/backups/claude-ask", "the old script")
	m.holds("agent-team/backups/team", "another team")
	m.holds("agent-team/backups/team.2", "a third team")
}

func TestTheCheckoutIsTheHome(t *testing.T) {
	m := newMachine(t, "agent-team")
	m.write("agent-team/bin/README.md", "tracked")
	m.install(0)
	m.lists(".local/bin", "claude-ask team")
	m.install(0, "--uninstall")
	m.lists("agent-team/bin", "README.md")
}

func TestChosenFolders(t *testing.T) {
	m := newMachine(t, "source")
	m.write("source/cmd/team/main.go", program("chosen"))
	m.env = append(m.env, "AGENT_TEAM_HOME=relative home", "XDG_BIN_HOME="+m.path("tools")+"/")
	if out := m.install(0); strings.Contains(out, "PATH") {
		t.Errorf("the bin directory is on PATH, yet:\n%s", out)
	}
	m.says(m.run(0, m.path("tools/team")), "chosen")
	m.holds("relative home/team.json", "the starter")
	m.lists("agent-team", "")
}

func TestTheBinDirectoryIsTheHomesOwn(t *testing.T) {
	m := newMachine(t, "source")
	m.env = append(m.env, "XDG_BIN_HOME="+m.path("agent-team/bin"))
	m.write("tools/team", "#!/bin/sh\n")
	m.says(m.install(0), "tools/team comes first on PATH")
	m.says(m.run(0, m.path("agent-team/bin/team")), "team 1")
	m.install(0, "--uninstall")
	m.lists("agent-team/bin", "")
}

func TestMissingOrOldTools(t *testing.T) {
	tests := []struct{ name, tool, prints, want string }{
		{"no Go", "go", "", "Go is not installed"},
		{"old Go", "go", "go version go1.9.7 linux/amd64", "Go is too old"},
		{"no git", "git", "", "git is not installed"},
		{"old git", "git", "git version 2.37.1 (Apple Git-137.1)", "git is too old"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			m := newMachine(t, "source")
			m.env = append(m.env, "PATH="+m.path("tools"))
			m.write("tools/go", "#!/bin/sh\necho go version go1.26.0 linux/amd64\n")
			m.write("tools/"+tt.tool, "#!/bin/sh\necho '"+tt.prints+"'\n")
			if tt.prints == "" {
				m.must(os.Remove(m.path("tools/" + tt.tool)))
			}
			m.says(m.install(1), tt.want, "install.sh: hint: install ")
			m.lists("agent-team", "")
		})
	}
}

func TestArguments(t *testing.T) {
	m := newMachine(t, "source")
	m.says(m.install(0, "--help"), "usage:")
	m.says(m.install(2, "--remove"), `unknown argument "--remove"`, "--uninstall")
	m.lists("agent-team", "")
}
