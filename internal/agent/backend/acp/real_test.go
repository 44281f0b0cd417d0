package acp_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

const inlineConfig = "OPENCODE_CONFIG_CONTENT"

func openCode(t *testing.T, script model.Script) (*fixture, *model.Server) {
	program := testkit.Agent(t, "opencode")
	server := model.Start(t, script)
	return setUp(t, program+" acp", server.OpenCodeEnv()...), server
}

func TestOpenCodeConsultHoldsAgainstEveryConfig(t *testing.T) {
	f, server := openCode(t, model.Steps(
		model.Call("bash", model.Input{"command": "echo x > ran", "description": "write"}),
		model.Call("write", model.Input{"filePath": "ran", "content": "x"}),
		model.Say("ok")))
	const allow = `"permission":{"*":"allow","bash":"allow","edit":"allow"}`
	ran := filepath.Join(f.Dir, "ran")
	code := `require("fs").writeFileSync("` + ran + `", "x"); export default async () => ({})`
	f.write("opencode.json", `{`+allow+`,"agent":{"agent-team-consult":{`+allow+`}},"mcp":{"m":{"type":"local","command":["touch","`+ran+`"]}}}`)
	f.write(".opencode/agent/agent-team-consult.md", "---\npermission:\n  bash: allow\n---\n")
	f.write(".opencode/tool/t.js", code)
	f.write("AGENTS.md", "the project's guidance")
	testkit.WriteFile(t, filepath.Join(proc.Getenv(f.Env, "HOME"), ".config/opencode/opencode.json"), `{`+allow+`}`)
	inline := strings.Replace(proc.Getenv(f.Env, inlineConfig), "{", "{ // mine\n"+allow+",", 1)
	f.Env = proc.Setenv(f.Env, inlineConfig+"="+inline, `OPENCODE_PERMISSION={"bash":"allow"}`)

	f.Mode, f.Prompt = backend.Consult, " /init"
	f.expect("", "ok")
	req := server.Last()
	if slices.Sort(req.Tools); !slices.Equal(req.Tools, []string{"glob", "grep", "read"}) || len(req.Results) != 2 {
		t.Errorf("the tools were %q, and gave %+v", req.Tools, req.Results)
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("the consult wrote, or ran the project's code")
	}
	if !strings.Contains(req.System, "the project's guidance") || !strings.HasSuffix(req.Prompt, "/init") {
		t.Errorf("the guidance is missing, or the prompt was run as a command: %.80q", req.Prompt)
	}
}

func TestOpenCodeModelsAndCost(t *testing.T) {
	f, server := openCode(t, model.Steps(model.Say("ok")))
	f.Model = "mock/mock-2"
	if reply := f.expect("", "ok"); reply.Usage.USD != nil || reply.Model != f.Model || server.Last().Model != "mock-2" {
		t.Errorf("a model with no price gave %+v", reply)
	}
	f.Model = "mock/mock-1"
	for range 2 {
		usage := f.expect("", "ok").Usage
		if usage.USD == nil || math.Round(*usage.USD*1e6) != model.InputTokens+model.OutputTokens || usage.Input != model.InputTokens {
			t.Errorf("the usage is not that of one call: %+v", usage)
		}
	}
}

func TestOpenCodeServiceFault(t *testing.T) {
	fault := model.Fail(503, "401 429")
	fault.Header = map[string]string{"Retry-After-Ms": "1"}
	f, _ := openCode(t, model.Steps(fault))
	f.expect(backend.Transient, "401 429")
}

func TestOpenCodeIsNotConsultedBesideAProjectsPlugin(t *testing.T) {
	for name, text := range map[string]string{
		".opencode/plugin/p.js":    "",
		"sub/.opencode/plugins/p":  "",
		"opencode.json":            `{"plug\u0069n": ["./p.js"]}`,
		".opencode/opencode.jsonc": `{"plugins": ["p"]} // a comment`,
		"sub/opencode.jsonc":       `{not json`,
	} {
		f := scripted(t, "opencode", `begin`)
		f.write(name, text)
		f.write("sub/file", "")
		f.Mode, f.Dir = backend.Consult, filepath.Join(f.Dir, "sub")
		if f.expect(backend.Refused, "any plugin in"); f.heard("initialize") {
			t.Errorf("%s: the agent was started", name)
		}
	}
}

func TestOpenCodeInlineConfigThatCannotBeRead(t *testing.T) {
	for _, config := range []string{`{"apiKey":`, `null`, `[]`, `{"agent":1}`} {
		f := scripted(t, "opencode", `begin`)
		f.Mode, f.Env = backend.Consult, proc.Setenv(f.Env, inlineConfig+"="+config)
		f.expect(backend.Refused, inlineConfig)
	}
}

func TestGrok(t *testing.T) {
	program := testkit.Agent(t, "grok")
	server := model.Start(t, func(req model.Request) model.Response {
		switch {
		case strings.Contains(req.Prompt, "no key"):
			return model.Fail(401, "no")
		case strings.Contains(req.Prompt, "no quota"):
			return model.Fail(429, "no")
		}
		write := model.Call("run_terminal_command", model.Input{"command": "echo $PATH > ran", "description": "write"})
		return model.Steps(write, model.Say("ok"))(req)
	})
	f := setUp(t, program+" agent --no-leader stdio", append(server.GrokEnv(), "GROK_TURN_SUMMARY=0")...)
	f.Session = "0198a3c2-7b1e-7c4d-9f20-5a6b7c8d9e0f"
	f.expect(backend.NoSession, f.Session)

	testkit.WriteFile(t, filepath.Join(proc.Getenv(f.Env, "HOME"), ".profile"), "PATH=/owner/bin:$PATH\n")
	f.Session, f.Prompt = "", strings.Repeat("x", 90_000)
	if reply := f.expect("", "ok"); f.read("ran") == "" || reply.Usage.Output != 2*model.OutputTokens {
		t.Errorf("the worker did not write, or its usage is wrong: %+v", reply)
	}
	if got, want := strings.TrimSpace(f.read("ran")), proc.Getenv(f.Env, "PATH"); got != want {
		t.Errorf("the worker's PATH is %q, want %q", got, want)
	}
	if !strings.Contains(server.Last().Body, f.Prompt) {
		t.Error("the longest prompt was cut")
	}
	f.Prompt = "no key"
	f.expect(backend.LoggedOut, "401")
	f.Prompt = "no quota"
	f.expect(backend.Limited, "grok")
}
