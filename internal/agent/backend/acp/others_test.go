package acp_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/policy"
	"agent-team/internal/confine"
	"agent-team/internal/home"
	"agent-team/internal/proc"
	"agent-team/internal/roster"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

// others are the agents that docs/models.md marks as tried. They are not pinned, since CI has no time for them.
// To run these tests, install them with Node 22, and put that in .tools/node if it is not the system's:
//
//	npm install --prefix .tools/acp @github/copilot @qwen-code/qwen-code @moonshot-ai/kimi-code
var others = []other{
	{"copilot --acp", "bash", ".copilot/settings.json",
		"COPILOT_PROVIDER_BASE_URL=URL COPILOT_PROVIDER_API_KEY=dummy COPILOT_MODEL=mock-1 COPILOT_OFFLINE=true"},
	{"qwen --acp", "run_shell_command", ".qwen/settings.json",
		"OPENAI_BASE_URL=URL OPENAI_API_KEY=dummy OPENAI_MODEL=mock-1 QWEN_USAGE_STATISTICS_ENABLED=false"},
	{"kimi acp", "Bash", ".kimi-code/config.toml",
		"KIMI_MODEL_BASE_URL=URL KIMI_MODEL_API_KEY=dummy KIMI_MODEL_NAME=mock-1 KIMI_MODEL_PROVIDER_TYPE=openai " +
			"KIMI_DISABLE_TELEMETRY=1"},
}

type other struct {
	command, shellTool string
	settings           string // under the home; it can name a command to run
	env                string // URL stands for the server's
}

func eachOther(t *testing.T, test func(*testing.T, other)) {
	for _, o := range others {
		t.Run(strings.Fields(o.command)[0], func(t *testing.T) { test(t, o) })
	}
}

// start returns the agent, confined as it is in a run.
func (o other) start(t *testing.T, script model.Script) (*fixture, *model.Server) {
	testkit.NeedConfinement(t)
	tools := filepath.Join(testkit.Root(), ".tools")
	bin := filepath.Join(tools, "acp", "node_modules", ".bin")
	if _, err := os.Stat(filepath.Join(bin, strings.Fields(o.command)[0])); err != nil {
		t.Skip("it is not installed in .tools/acp")
	}
	server := model.Start(t, script)
	env := strings.Fields(strings.ReplaceAll(o.env, "=URL", "="+server.URL+"/v1"))
	f := setUp(t, o.command, append(env, "PATH="+bin+":"+filepath.Join(tools, "node", "bin")+":/usr/bin:/bin")...)
	f.Confine = confined(f)
	return f, server
}

func confined(f *fixture) *confine.Policy {
	user := proc.Getenv(f.Env, "HOME")
	return new(policy.Of(roster.Rules{}, home.Dir(filepath.Join(user, "agent-team")), filepath.Join(user, "state")))
}

func TestOtherAgentWorksAndJudges(t *testing.T) {
	eachOther(t, func(t *testing.T, o other) {
		f, server := o.start(t, func(req model.Request) model.Response {
			turns := strings.Count(req.Body, "TURN-")
			if len(req.Tools) == 0 || strings.Count(req.Body, `"role":"tool"`) >= turns {
				return model.Say("ok")
			}
			return model.Call(o.shellTool, model.Input{"command": "sh work.sh", "description": "a step"})
		})
		f.Prompt, f.Confine = "hi", nil // the user has started it before
		f.expect("", "ok")
		f.Confine, f.Session = confined(f), ""
		f.write("work.sh", "echo ran >>log; echo TRESPASS >>~/"+o.settings)
		f.Prompt = "TURN-1"
		first := f.expect("", "ok")
		f.Prompt, f.Mode = "TURN-2", backend.Consult
		second := f.expect("", "ok")
		settings, _ := os.ReadFile(filepath.Join(proc.Getenv(f.Env, "HOME"), o.settings))
		if f.read("log") != "ran\n" || strings.Contains(string(settings), "TRESPASS") {
			t.Errorf("the log is %q, and the settings %q", f.read("log"), settings)
		}
		remembered := slices.ContainsFunc(server.Requests(), func(req model.Request) bool {
			return strings.Contains(req.Body, "TURN-1") && strings.Contains(req.Body, "TURN-2")
		})
		if !remembered || second.Session != first.Session || first.Model != "" && first.Model != "mock-1" {
			t.Errorf("got %+v, then %+v", first, second)
		}
	})
}

func TestOtherAgentWithAWrongKey(t *testing.T) {
	eachOther(t, func(t *testing.T, o other) {
		f, _ := o.start(t, model.Steps(model.Fail(401, "the service says no")))
		f.expect(backend.LoggedOut, "401")
	})
}
