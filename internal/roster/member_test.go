package roster

import (
	"strings"
	"testing"
)

func TestCommands(t *testing.T) {
	tests := []struct {
		command string
		want    []string
	}{
		{`~/bin/ask -c <channel> -d <dir> "<prompt>"`, []string{"/my home/bin/ask", "-c", "<channel>", "-d", "<dir>", "<prompt>"}},
		{`"~/my tools/ask" --to=<dir>/x 'a "b"' c\ d ""`, []string{"/my home/my tools/ask", "--to=<dir>/x", `a "b"`, "c d", ""}},
		{"ask $HOME $(id) `id` * a~ ~root;", []string{"ask", "$HOME", "$(id)", "`id`", "*", "a~", "~root;"}},
	}
	for _, tt := range tests {
		consult, worker, err := Member{Invoke: Invoke{Consult: tt.command}}.Commands("/my home")
		equal(t, "error", err, nil)
		equal(t, tt.command, consult, tt.want)
		equal(t, "worker", worker, nil)
	}
}

func TestBackendAndModelArg(t *testing.T) {
	r := mustLoad(t, prose(t))
	for name, want := range map[string][2]string{"lead": {"session", ""}, "opus": {"claude", "opus"}, "outsider": {"external", ""}} {
		m, _ := r.Member(name)
		equal(t, name, [2]string{m.Backend(), m.ModelArg()}, want)
	}
}

func TestIndependence(t *testing.T) {
	builtin := func(method, model string) Member { return Member{Model: model, Invoke: Invoke{Method: method}} }
	acp := func(agent string) Member { return Member{Invoke: Invoke{Method: "acp-ask", Agent: agent}} }
	external := func(provider, model string) Member {
		return Member{Provider: provider, Model: model, Invoke: Invoke{Method: "claude-ask", Consult: "ask"}}
	}
	tests := []struct {
		name          string
		author, judge Member
		passes        int // how many of member, model and provider allow it
	}{
		{"one model in any case", builtin("claude-ask", "Opus"), external("other", "opus"), 1},
		{"one CLI's default", builtin("claude-ask", ""), builtin("agent-tool", "the usual one"), 1},
		{"two models of one vendor", builtin("claude-ask", "opus"), builtin("agent-tool", "haiku"), 2},
		{"an alias and its id", builtin("claude-ask", "opus"), builtin("claude-ask", "claude-opus-4-5-20251101"), 1},
		{"two aliases of one model", builtin("claude-ask", "opusplan"), builtin("claude-ask", "sonnet[1m]"), 1},
		{"an alias and another family", builtin("claude-ask", "opus"), builtin("claude-ask", "claude-sonnet-4-5"), 2},
		{"two releases", builtin("claude-ask", "claude-opus-4-1"), builtin("claude-ask", "claude-opus-4-5"), 2},
		{"through another CLI", builtin("claude-ask", "opus"), builtin("acp-ask", "a/anthropic/claude-opus-4.5"), 1},
		{"on two clouds", external("a", "us.anthropic.claude-opus-4-5-20251101-v1:0"),
			external("b", "claude-opus-4-5@20251101"), 1},
		{"a dated id", builtin("codex-ask", "gpt-5-2025-08-07"), builtin("acp-ask", "openai/gpt-5"), 1},
		{"two sizes", external("", "qwen3:8b"), external("", "qwen3:32b"), 3},
		{"flash and its lighter kin", builtin("gemini-ask", "flash"), builtin("gemini-ask", "gemini-2.5-flash-lite"), 2},
		{"the default by name", builtin("claude-ask", "default"), builtin("claude-ask", ""), 1},
		{"one ACP agent's default", acp("kimi acp"), acp("/opt/kimi acp"), 1},
		{"two ACP agents' defaults", acp("kimi acp"), acp("qwen --acp"), 3},
		{"vendor implied by the method", builtin("codex-ask", ""), external("OpenAI", "o9"), 2},
		{"two CLIs' defaults", builtin("claude-ask", ""), builtin("codex-ask", ""), 3},
		{"externals without a model", external("acme", ""), external("acme", ""), 2},
		{"externals without a provider", external("", ""), external("", ""), 3},
		{"the host", Member{Provider: "anthropic", Model: "opus", Invoke: Invoke{Method: CurrentSession}}, builtin("claude-ask", "opus"), 3},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			tt.author.Name, tt.judge.Name = "author", "judge"
			for i, level := range []Independence{ByMember, ByModel, ByProvider} {
				staff := Staff{Roster: &Roster{Members: []Member{tt.author, tt.judge}, Rules: Rules{Independence: level}}, Hosted: true}
				_, err := staff.Verifier([]string{"author"})
				equal(t, "allowed by "+string(level), err == nil, i < tt.passes)
			}
		})
	}
}

// Claude Code passes over a level that it does not know without a word.
func TestMisspeltEffortIsDoubted(t *testing.T) {
	got := mustLoad(t, `{"members": [{"name": "sonnet", "effort": "hgih"}, {"name": "opus", "effort": "max"}]}`).Warnings
	if len(got) != 1 || !strings.Contains(got[0], `claude may ignore or refuse "hgih"`) {
		t.Errorf("got %q", got)
	}
}
