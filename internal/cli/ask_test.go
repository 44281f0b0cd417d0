package cli

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

func TestAskWithRealClaude(t *testing.T) {
	t.Parallel()
	claude, team, home := testkit.Agent(t, "claude"), testkit.Binary(t, "team"), testkit.TempDir(t)
	testkit.WriteFile(t, filepath.Join(home, "team.json"), `{
		"members": [{"name": "quick", "model": "haiku", "invoke": {"method": "agent-tool"}},
		            {"name": "away", "invoke": {"consult": "no-such-ask <prompt>"}}],
		"assignment": {"executor": "quick", "researcher": ["away", "quick"]},
		"policies": ["Cite every source."]}`)
	server := model.Start(t, model.Steps(model.Say("Found it.")))
	p := newGoProject(t, append(server.ClaudeEnv(), "CLAUDE_ASK_BIN="+claude, "AGENT_TEAM_HOME="+home)...)

	reply, notices := p.run(0, team, "ask", "researcher", "first question")
	if reply != "Found it.\n" {
		t.Errorf("stdout is %q", reply)
	}
	mentions(t, notices, "quick is the researcher in place of away")
	first := server.Last()
	mentions(t, first.Model, "haiku")
	mentions(t, first.Prompt, "Cite every source.", "first question")
	if !slices.Contains(first.Tools, "WebSearch") || slices.Contains(first.Tools, "Bash") {
		t.Errorf("a consult has the tools %v", first.Tools)
	}

	result, _ := p.run(0, team, "ask", "quick", "-j", "-w", "-m", "opus", "second question")
	second := server.Last()
	mentions(t, second.Model, "opus")
	mentions(t, strings.Join(second.Earlier, "\n"), "first question")
	mentions(t, strings.Join(second.Tools, " "), "Bash")
	if gjson.Get(result, "channel").Str != "ask-quick" || gjson.Get(result, "session_id").Str == "" || gjson.Get(result, "total_cost_usd").Float() <= 0 {
		t.Errorf("the result is %s", result)
	}

	// The member's own channel holds on to neither that model nor that directory.
	p.dir = testkit.TempDir(t)
	_, notices = p.run(0, team, "ask", "quick", "third question")
	mentions(t, notices, "to "+p.dir, "new conversation")
	mentions(t, server.Last().Model, "haiku")
}

func TestAskEndsOnASignalWhileReadingStdin(t *testing.T) {
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), testkit.Binary(t, "team"), "ask", "opus")
	cmd.Env = testkit.Env(t)
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		_, err = stdin.Write(make([]byte, 1<<20)) // more than a pipe holds, so it returns once team is reading
	}
	if err == nil {
		err = cmd.Process.Signal(syscall.SIGTERM)
	}
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); err == nil {
		t.Error("team ask exited 0")
	}
}
