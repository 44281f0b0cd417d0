package install

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/tidwall/gjson"

	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

func TestTheRulesAreNarrow(t *testing.T) {
	m := newMachine(t, "source")
	rules, err := m.places("state").Lacking()
	m.must(err)
	m.says(strings.Join(rules.Allow, "\n"), "Skill(team)", "Bash(team next:*)", "Bash(team reply:*)", "Edit(/"+m.path("state")+"/**)")
	if want := []string{m.path("state"), m.path("agent-team/runs")}; !slices.Equal(rules.Directories, want) {
		t.Errorf("the directories are %q, want %q", rules.Directories, want)
	}
	tooWide := regexp.MustCompile(`^Bash\(team( roster)?[: ]\*|trust|setup|roster (add|remove|enable|disable|assign)`)
	for _, rule := range rules.Allow {
		if strings.HasPrefix(rule, "Bash") && tooWide.MatchString(rule) {
			t.Errorf("%s would let a session change whom it works with, or what is trusted", rule)
		}
	}
}

func TestGrantKeepsEverythingElse(t *testing.T) {
	m := newMachine(t, "source")
	p := m.places("state")
	const before = `{"z": 12345678901234567890, "permissions": {"deny": ["Bash(a && b)"], "allow": ["Read", "Skill(team)"]}, "a": "<é>"}`
	m.write("dotfiles/claude.json", before)
	m.must(os.MkdirAll(p.Claude, 0o700))
	m.must(os.Symlink(m.path("dotfiles/claude.json"), p.Settings()))

	lacking, err := p.Lacking()
	m.must(err)
	_, err = p.Grant(lacking)
	m.must(err)

	after := gjson.Get(m.read("dotfiles/claude.json"), "@ugly").Raw
	m.says(after, `{"z":12345678901234567890,"permissions":{"deny":["Bash(a && b)"],"allow":["Read","Skill(team)","Bash(team `, `]},"a":"<é>"}`)
	m.holds("agent-team/backups/claude-settings.json", before)
	if lacking, err := p.Lacking(); err != nil || !lacking.Empty() || strings.Count(after, "Skill(team)") != 1 {
		t.Errorf("%v is still lacking (%v), or a rule is there twice: %s", lacking, err, after)
	}
}

func TestSettingsThatCannotBeAddedTo(t *testing.T) {
	m := newMachine(t, "source")
	for _, text := range []string{`{"model": `, `[]`, `{"permissions": []}`, `{"permissions": {"allow": "Read"}}`} {
		m.write(".claude/settings.json", text)
		if _, err := m.places("state").Grant(Permissions{Allow: []string{"Skill(team)"}}); err == nil {
			t.Errorf("%s was accepted", text)
		}
		m.holds(".claude/settings.json", text)
	}
}

func TestTheQuestionOnATerminal(t *testing.T) {
	for typed, added := range map[string]bool{"y\n": true, "\n": false, "no\n": false, "\x04": false, "\x03": false} {
		t.Run(typed, func(t *testing.T) {
			m := newMachine(t, "source")
			cmd := exec.CommandContext(t.Context(), testkit.Binary(t, "team"), "setup", "permissions")
			cmd.Env = m.env
			screen, err := pty.Start(cmd)
			m.must(err)
			defer screen.Close()
			for shown, reader := "", bufio.NewReader(screen); !strings.HasSuffix(shown, "[y/N]"); {
				shown, err = reader.ReadString(']')
				m.must(err)
			}
			_, err = screen.WriteString(typed)
			m.must(err)
			_, _ = io.Copy(io.Discard, screen) // ends in an error when the command does
			_ = cmd.Wait()                     // Ctrl-C is no clean exit
			if got := exists(m.path(".claude/settings.json")); got != added {
				t.Errorf("settings written: %v, want %v", got, added)
			}
		})
	}
}

// Either of the two must be enough for one turn, with a state folder that is neither the default nor plainly named.
func TestRealClaudeHonoursWhatIsInstalled(t *testing.T) {
	for prompt, setup := range map[string][]string{"/team go": {"setup", "skill"}, "go": {"setup", "permissions", "--yes"}} {
		t.Run(setup[1], func(t *testing.T) {
			claude, team := testkit.Agent(t, "claude"), testkit.Binary(t, "team")
			m := newMachine(t, "source")
			const reply = "my state [1]/agent-team/reply.md"
			server := model.Start(t, model.Steps(
				model.Call("Bash", model.Input{"command": "team roster show"}),
				model.Call("Write", model.Input{"file_path": m.path(reply), "content": "an answer"}),
				model.Call("Bash", model.Input{"command": "team setup skill"}),
				model.Say("Done.")))
			m.env = testkit.Env(t, append(server.ClaudeEnv(), "HOME="+m.user, "PATH="+m.path("tools")+":/usr/bin:/bin",
				"CLAUDE_CONFIG_DIR="+m.path("config"), "XDG_STATE_HOME="+m.path("my state [1]"))...)
			m.must(os.Symlink(team, m.path("tools/team")))
			m.run(0, team, setup...)
			m.run(0, "/bin/sh", "-c", `cd source && exec "$@"`, "sh", claude, "-p", "--permission-mode", "default", prompt)

			m.holds(reply, "an answer")
			results := server.Last().Results
			if len(results) != 3 || results[0].IsError || !results[2].IsError {
				t.Errorf("want the roster shown, the file written and setup denied; got %+v", results)
			}
		})
	}
}
