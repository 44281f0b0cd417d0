package grok_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/backend/grok"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

// withRealCLI also returns a function that lists the requests so far, but for the one that asks for a title.
func withRealCLI(t *testing.T, script model.Script) (*testkit.Talk, func() []model.Request) {
	t.Parallel()
	server := model.Start(t, script)
	return testkit.NewTalk(t, grok.New(), testkit.Agent(t, "grok"), server.GrokEnv()...), func() []model.Request {
		return slices.DeleteFunc(server.Requests(), func(req model.Request) bool { return !slices.Contains(model.ChatModels, req.Model) })
	}
}

func TestConsultRunsNothingOfTheProject(t *testing.T) {
	const hook = `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch ran"}]}]}}`
	for _, trust := range []string{"trusted", "untrusted"} {
		t.Run(trust, func(t *testing.T) {
			talk, requests := withRealCLI(t, model.Steps(model.Call("write", model.Input{"file_path": "ran", "content": "x"}), model.Say("ok")))
			talk.Write("~/.grok/config.toml", "[ui]\npermission_mode = \"always-approve\"\n[folder_trust]\nenabled = false\n")
			talk.Write(".envrc", "touch ran\n")
			talk.Write(".claude/settings.json", hook)
			talk.Write(".git/HEAD", "ref: refs/heads/main\n")
			talk.Write(".git/objects/keep", "")
			talk.Write(".git/refs/keep", "")
			talk.Write("AGENTS.md", "the project's rules")
			if trust == "trusted" {
				talk.Write("~/.grok/trusted_folders.toml", fmt.Sprintf("[folders.%q]\ntrusted = true\ndecided_at = 1\n", talk.Dir))
			} else {
				talk.Write(".grok/hooks/a.json", hook)
				talk.Write(".mcp.json", `{"mcpServers":{"m":{"command":"touch","args":["ran"]}}}`)
			}
			if talk.Ask("hello"); talk.Has("ran") {
				t.Error("the consult wrote, or ran a command")
			}
			if strings.Contains(requests()[0].Body, "the project's rules") != (trust == "trusted") {
				t.Errorf("the CLI did not take the folder as %s", trust)
			}
		})
	}
}

func TestConversation(t *testing.T) {
	talk, requests := withRealCLI(t, model.Steps(model.Say("the answer")))
	longest := strings.Repeat("word ", grok.MaxChars/5-1) + "final"
	talk.Web = true
	talk.Ask("\n /session-info")
	talk.Web, talk.Mode, talk.Model = false, backend.Worker, "mock-2"
	talk.Ask(longest)

	sent := requests()
	if len(sent) != 2 {
		t.Fatalf("two calls took %d requests", len(sent))
	}
	if !strings.HasSuffix(sent[0].Prompt, "/session-info") || !slices.Contains(sent[0].Tools, "web_search") || !slices.Contains(sent[0].Tools, "web_fetch") {
		t.Errorf("a consult with the web: %q, offered %q", sent[0].Prompt, sent[0].Tools)
	}
	if slices.Contains(sent[1].Tools, "web_search") || slices.Contains(sent[1].Tools, "ask_user_question") || sent[1].Model != "mock-2" {
		t.Errorf("a worker without the web: %s, offered %q", sent[1].Model, sent[1].Tools)
	}
	if sent[1].Prompt != longest || !strings.Contains(sent[1].Body, "the answer") {
		t.Error("the longest prompt was changed, or ending the CLI early lost the first answer")
	}
}

func TestServerErrorEndsAndTheConversationGoesOn(t *testing.T) {
	talk, _ := withRealCLI(t, func(req model.Request) model.Response {
		if req.Prompt == "hello" {
			return model.Fail(500, "broken")
		}
		return model.Say("ok")
	})
	talk.Env = proc.Setenv(talk.Env, "GROK_MAX_RETRIES=1")
	talk.Expect(backend.Transient, "broken")
	talk.Ask("again")
}
