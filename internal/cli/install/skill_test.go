package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent-team/internal/home"
)

// places are the machine's, with the state in the folder of that name.
func (m *machine) places(state string) Places {
	m.Helper()
	p, err := Locate(home.Dir(m.path("agent-team")), m.path(state), m.env)
	m.must(err)
	return p
}

func (m *machine) installSkill(p Places, dir string, found Condition) {
	m.Helper()
	m.skillIs(p, dir, found)
	_, err := p.InstallSkill(m.path(dir))
	m.must(err)
	m.skillIs(p, dir, Current)
}

func (m *machine) skillIs(p Places, dir string, want Condition) {
	m.Helper()
	if got, err := p.Skill(m.path(dir)); got != want {
		m.Errorf("%s is %s (%v), want %s", dir, got, err, want)
	}
}

func TestOnlyWhatTheUserWroteIsKept(t *testing.T) {
	m := newMachine(t, "source")
	const dir = ".claude/skills/team"
	earlier, p := m.places("old state"), m.places("state [1]")
	m.installSkill(earlier, dir, Missing)
	m.installSkill(p, dir, Outdated)
	m.installSkill(p, dir, Current)
	m.lists("agent-team/backups", "")
	m.lists(".claude/skills", "team")
	text := m.read(dir + "/SKILL.md")
	m.says(text, "(/"+m.path(`state \[1\]`)+"/**)")
	if strings.Contains(text, defaultState) {
		t.Errorf("the copy still names %s", defaultState)
	}

	m.write(dir+"/notes.md", "mine")
	m.installSkill(p, dir, Edited)
	m.holds("agent-team/backups/team-skill/notes.md", "mine")

	m.must(os.RemoveAll(m.path(dir)))
	m.write("dotfiles/team/SKILL.md", "another skill")
	m.must(os.Symlink("../../dotfiles/team", m.path(dir)))
	m.installSkill(p, dir, Foreign)
	m.holds("agent-team/backups/team-skill.2/SKILL.md", "another skill")
	m.lists("dotfiles/team", "SKILL.md")
}

func TestOnlyOursIsRemoved(t *testing.T) {
	m := newMachine(t, "source")
	p := m.places("state")
	m.installSkill(p, "skills/current", Missing)
	m.installSkill(m.places("old state"), "skills/outdated", Missing)
	m.installSkill(p, "skills/edited", Missing)
	m.write("skills/edited/SKILL.md", "my words")
	m.write("skills/foreign/SKILL.md", "another skill")
	for _, want := range []Condition{Current, Outdated, Edited, Foreign, Missing} {
		if got, err := p.RemoveSkill(m.path(filepath.Join("skills", string(want)))); got != want || err != nil {
			t.Errorf("found %s (%v), want %s", got, err, want)
		}
	}
	m.lists("skills", "edited foreign")
}
