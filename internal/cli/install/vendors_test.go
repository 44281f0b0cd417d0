package install

import (
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/tidwall/gjson"

	"agent-team/internal/testkit"
)

func TestEachVendorNeedsItsOwnYes(t *testing.T) {
	m := newMachine(t, "unused")
	team := testkit.Binary(t, "team")
	m.write("agent-team/team.json", "{}")
	testkit.WriteFile(t, m.path("tools/codex"), "#!/bin/sh\n")
	testkit.WriteFile(t, m.path("tools/gemini"), "#!/bin/sh\n")

	piped := exec.Command(team, "setup", "vendors")
	piped.Dir, piped.Env, piped.Stdin = m.user, m.env, strings.NewReader("y\ny\n")
	out, err := piped.Output()
	m.must(err)
	m.says(string(out), "sends your code to OpenAI", "sends your code to Google", "team roster enable codex")
	if strings.Contains(string(out), "grok") {
		t.Errorf("grok is not installed, yet:\n%s", out)
	}
	m.holds("agent-team/team.json", "{}")

	asked := exec.CommandContext(t.Context(), team, "setup", "vendors")
	asked.Dir, asked.Env = m.user, m.env
	terminal, err := pty.Start(asked)
	m.must(err)
	defer terminal.Close()
	_, err = terminal.WriteString("y\n\n")
	m.must(err)
	out, _ = io.ReadAll(terminal) // on Linux a terminal ends with an error
	m.must(asked.Wait())
	m.says(string(out), "Enable codex? [y/N]", "gemini stays disabled")
	shown := m.run(0, team, "roster", "show", "--json")
	for name, disabled := range map[string]bool{"codex": false, "gemini": true} {
		if member := gjson.Get(shown, `members.#(name=="`+name+`")`); (member.Get("enabled").Type == gjson.False) != disabled {
			t.Errorf("%s is now %s", name, member)
		}
	}
}
