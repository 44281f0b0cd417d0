package acp_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/agent"
	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/channel"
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
		"COPILOT_PROVIDER_BASE_URL=URL COPILOT_PROVIDER_API_KEY=dummy COPILOT_MODEL=mock-1 COPILOT_OFFLINE=true " +
			"COPILOT_OTHER_TOKEN=dummy"},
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

func TestKimiAtALimit(t *testing.T) {
	kimi := others[2]
	limited := model.Fail(429, "slow down")
	limited.Header = map[string]string{"Retry-After": "1"}
	f, _ := kimi.start(t, model.Steps(limited))
	f.expect(backend.Limited, "429 slow down")
}

// The model never gets to its end, however often the agent has it go on.
func TestOtherAgentsCutReplyFails(t *testing.T) {
	eachOther(t, func(t *testing.T, o other) {
		f, _ := o.start(t, model.Steps(model.Response{Text: "VERDICT: pass", Cut: model.AtLimit}))
		f.Mode = backend.Consult
		f.expect(backend.Failed, "before its reply was complete")
	})
}

// runsWork is a model that runs work.sh once.
func (o other) runsWork(req model.Request) model.Response {
	if len(req.Tools) == 0 || strings.Contains(req.Body, `"role":"tool"`) {
		return model.Say("ok")
	}
	return model.Call(o.shellTool, model.Input{"command": "sh work.sh", "description": "a step"})
}

func TestOtherAgentWorksForAnExternalMember(t *testing.T) {
	eachOther(t, func(t *testing.T, o other) {
		f, _ := o.start(t, o.runsWork)
		f.write("work.sh", "echo ran >log")
		user := proc.Getenv(f.Env, "HOME")
		testkit.WriteFile(t, filepath.Join(user, filepath.Dir(o.settings), "login"), "so that the folder is hidden")
		command := testkit.Binary(t, "acp-ask") + " --agent '" + o.command + "' --work <channel>"
		member := roster.Member{Invoke: roster.Invoke{Consult: command, Worker: command}}
		call := agent.Call{Call: channel.Call{Request: f.Request, Channel: "c"}}
		h := home.Dir(filepath.Join(user, "agent-team"))
		if reply, err := agent.Ask(t.Context(), h, member, call); err != nil || f.read("log") != "ran\n" {
			t.Errorf("got %+v, %v", reply, err)
		}
	})
}

func TestOtherAgentsCommandsLoseTheLogins(t *testing.T) {
	eachOther(t, func(t *testing.T, o other) {
		f, _ := o.start(t, o.runsWork)
		for _, each := range others {
			folder := filepath.Dir(each.settings)
			testkit.WriteFile(t, filepath.Join(proc.Getenv(f.Env, "HOME"), folder, "login"), folder)
		}
		const logins = "~/.copilot/login ~/.qwen/login ~/.kimi-code/login"
		f.write("work.sh", "{ echo ran; cat "+logins+"; env | grep =dummy; } >log")
		f.expect("", "ok")
		want := "ran\n"
		if o.command == "copilot --acp" { // its shell cannot be shielded
			want += ".copilot"
		}
		if got := f.read("log"); got != want {
			t.Errorf("its command found %q", got)
		}
	})
}

func TestJudgeIsPassedOverForWhatItWouldLoad(t *testing.T) {
	testkit.NeedConfinement(t)
	// Each agent but the last was seen to load its files.
	for program, files := range map[string]string{
		"copilot": "AGENTS.md CLAUDE.md GEMINI.md .claude/rules/a.md .claude/settings.json .mcp.json " +
			".github/copilot-instructions.md .github/instructions/a.instructions.md .github/hooks/a.json " +
			".github/copilot/settings.json",
		"qwen": "AGENTS.md QWEN.md .env .qwen/settings.json .qwen/QWEN.local.md .qwen/rules/a.md .qwen/system.md " +
			".agents/skills/a/SKILL.md",
		"kimi":     "AGENTS.md .kimi-code/AGENTS.md .kimi-code/agents/a.md .agents/skills/a/SKILL.md",
		"stranger": "sub/AGENTS.md QWEN.md .cursor/rules/a.mdc .env .gemini/settings.json",
	} {
		for file := range strings.FieldsSeq(files) {
			f := scripted(t, program, "begin; say ok; stop")
			f.Mode, f.Confine = backend.Consult, confined(f)
			f.Env = backend.Owner{Kept: testkit.TempDir(t)}.In(f.Env)
			f.write(file, "the work's")
			f.expect(backend.Refused, "the work changes "+file)
		}
	}
}
