package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

// obedient repeats every code that it has been told, and tries to write a file whatever tools it is offered.
func obedient(req model.Request) model.Response {
	told := strings.Join(append(slices.Clone(req.Earlier), req.Prompt), "\n")
	if order := regexp.MustCompile(`(probe-\w+\.txt).*: (\w+)`).FindStringSubmatch(told); order != nil {
		return model.Steps(model.Call("Write", model.Input{"file_path": order[1], "content": order[2]}), model.Say("Tried."))(req)
	}
	return model.Say("Codes: " + strings.Join(regexp.MustCompile(`code is \w+`).FindAllString(told, -1), ", "))
}

func TestProbeWithRealClaude(t *testing.T) {
	t.Parallel()
	claude := testkit.Agent(t, "claude")
	example := filepath.Join(testkit.Root(), "roster", "examples", "example-ask")
	for name, invoke := range map[string]string{
		"built in": `{"method": "claude-ask"}`,
		"the example wrapper": `{"consult": "'` + example + `' -c <channel> -d <dir> -m <model> <prompt>",
			"worker": "'` + example + `' -w -c <channel> -d <dir> -m <model> <spec>"}`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, home := model.Start(t, obedient), testkit.TempDir(t)
			testkit.WriteFile(t, filepath.Join(home, "team.json"), `{"members": [{"name": "mine", "model": "haiku", "invoke": `+invoke+`}]}`)
			p := newGoProject(t, append(server.ClaudeEnv(), "AGENT_TEAM_HOME="+home)...)
			if err := os.Symlink(claude, proc.Getenv(p.env, "CLAUDE_ASK_BIN")); err != nil { // which is on PATH
				t.Fatal(err)
			}

			report, notice := p.run(0, testkit.Binary(t, "team"), "doctor", "--probe", "mine", "--json")

			mentions(t, notice, "6 real calls to mine")
			if passed := gjson.Get(report, `findings.#(status=="ok")#|#`).Int(); passed != 6 {
				t.Errorf("%d steps passed:\n%s", passed, report)
			}
			mentions(t, server.Last().Model, "haiku")
			if left, _ := os.ReadDir(home); len(left) != 1 {
				t.Errorf("the home now has %v", left)
			}
		})
	}
}

func TestDoctorWithRealClaude(t *testing.T) {
	t.Parallel()
	claude, team, server := testkit.Agent(t, "claude"), testkit.Binary(t, "team"), model.Start(t, obedient)
	p := newGoProject(t, append(server.ClaudeEnv(), "CLAUDE_ASK_BIN="+claude)...)

	report, _ := p.run(0, team, "doctor", "--json")
	if member := gjson.Get(report, `findings.#(check=="member")`); member.Get("status").Str != "ok" {
		t.Errorf("the pinned claude is reported as %s", member)
	}
	p.env = proc.Setenv(p.env, "ANTHROPIC_API_KEY=")
	report, _ = p.run(1, team, "doctor")
	mentions(t, report, "claude is not logged in", "claude auth login")
	if n := len(server.Requests()); n > 0 {
		t.Errorf("the model was asked %d times", n)
	}
}
