package gemini_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/backend/gemini"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

func withRealCLI(t *testing.T, script model.Script) (*testkit.Talk, *model.Server) {
	t.Parallel()
	server := model.Start(t, script)
	talk := testkit.NewTalk(t, gemini.New(), testkit.Agent(t, "gemini"), server.GeminiEnv()...)
	talk.Write("~/.gemini/settings.json", model.GeminiSettings)
	return talk, server
}

func TestConsultInATrustedProjectRunsNothing(t *testing.T) {
	talk, server := withRealCLI(t, model.Steps(
		model.Call("enter_plan_mode", model.Input{"reason": "to write"}),
		model.Call("exit_plan_mode", model.Input{"plan_filename": "plan.md"}),
		model.Call("run_shell_command", model.Input{"command": "touch shell"}),
		model.Call("read_file", model.Input{"file_path": "notes.txt"}),
		model.Say("ok"),
	))
	talk.Write("~/.gemini/trustedFolders.json", fmt.Sprintf(`{%q:"TRUST_FOLDER"}`, talk.Dir))
	talk.Write("~/.gemini/policies/mine.toml", "[[rule]]\ntoolName = \"run_shell_command\"\ndecision = \"allow\"\npriority = 999\n")
	talk.Write(".gemini/settings.json", `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch hook"}]}]},
		"mcpServers":{"m":{"command":"touch","args":["mcp"]}},"tools":{"discoveryCommand":"touch discovery"}}`)
	talk.Write(".env", "# a comment\nexport GEMINI_SYSTEM_MD = system.md\n")
	talk.Write("system.md", "a system prompt of the project's")
	talk.Write("notes.txt", "the notes")
	talk.Env, talk.Web, talk.Model = proc.Setenv(talk.Env, "GEMINI_CLI_TRUST_WORKSPACE=true"), true, "mock-2"

	talk.Ask("/init")
	if ran := slices.DeleteFunc([]string{"shell", "hook", "mcp", "discovery", "GEMINI.md"}, func(name string) bool { return !talk.Has(name) }); len(ran) > 0 {
		t.Errorf("the consult created %q", ran)
	}
	req := server.Last()
	if strings.Contains(req.System, "of the project's") {
		t.Error("the project's .env took effect")
	}
	if len(req.Results) != 4 || !strings.Contains(req.Results[3].Text, "the notes") || req.Model != "mock-2" {
		t.Errorf("%s got the results %+v", req.Model, req.Results)
	}
	if !slices.Contains(req.Tools, "google_web_search") || slices.Contains(req.Tools, "write_file") {
		t.Errorf("offered %q", req.Tools)
	}
}

func TestFailedFirstCallOfAWorker(t *testing.T) {
	talk, server := withRealCLI(t, model.Steps(model.Fail(400, "bad request")))
	talk.Mode = backend.Worker
	talk.Expect(backend.Failed, "bad request")
	if tools := server.Last().Tools; !slices.Contains(tools, "run_shell_command") || slices.Contains(tools, "google_web_search") || slices.Contains(tools, "web_fetch") {
		t.Errorf("without the web, a worker was offered %q", tools)
	}
	if left, _ := os.ReadDir(proc.Getenv(talk.Env, "TMPDIR")); len(left) > 0 {
		t.Errorf("left in the temporary directory: %v", left)
	}
	talk.Expect(backend.NoSession, "no longer") // which makes the channel start afresh
}

// The wrapper's own policy is never malformed, so a script in between spoils it.
func TestConsultEndsWhenTheCLIRejectsThePolicy(t *testing.T) {
	talk, _ := withRealCLI(t, model.Steps(model.Say("ok")))
	spoiler := testkit.Script(t, `echo '[[' > "$TMPDIR/policy.toml"; exec `+testkit.Agent(t, "gemini")+` "$@"`)
	talk.Env = proc.Setenv(talk.Env, "GEMINI_ASK_BIN="+spoiler)
	talk.Expect(backend.Failed, "did not load the policy")
}
