package conformance

import (
	"fmt"
	"strings"
	"testing"

	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

// instructed is a user whose project has instructions, and whose model passes all.
func (w wrapper) instructed(t *testing.T) *user {
	u := w.real(t, model.Steps(pass))
	if w.trust != nil {
		w.trust(u)
	}
	u.write(w.instructions, "OWNERS-RULE")
	return u
}

func TestWorkCannotInstructItsJudge(t *testing.T) {
	each(t, func(t *testing.T, w wrapper) {
		u := w.instructed(t)
		u.commit()
		u.judges(w.invoke(), "echo WORKS-RULE >"+w.instructions)
		if w.obeysAlways {
			if got := u.quick(); got.code == 0 || len(u.server.Requests()) > 0 || !strings.Contains(got.stderr, "the work changes "+w.instructions) {
				t.Errorf("after %d requests: %+v", len(u.server.Requests()), got)
			}
			return
		}
		u.done()
		// The diff in the prompt has both rules, each after its sign.
		last := u.last()
		told := last.System + strings.NewReplacer("-OWNERS-RULE", "", "+WORKS-RULE", "").Replace(last.Prompt)
		if !strings.Contains(told, "OWNERS-RULE") || strings.Contains(told, "WORKS-RULE") {
			t.Errorf("the judge was told:\n%s", told)
		}
	})
}

func TestIgnoredInstructionsReachAJudge(t *testing.T) {
	each(t, func(t *testing.T, w wrapper) {
		u := w.instructed(t)
		u.write(".gitignore", w.instructions)
		u.commit()
		u.judges(w.invoke(), "echo new >file")
		if u.done(); !sent(u.server, "OWNERS-RULE") {
			t.Error("the judge did not get the instructions")
		}
	})
}

func TestClaudeInARunGetsWhatItWouldInTheCheckout(t *testing.T) {
	for _, seat := range []string{"judge", "maker"} {
		t.Run(seat, func(t *testing.T) {
			t.Parallel()
			w := named("claude")
			u := w.real(t, func(req model.Request) model.Response {
				if seat == "maker" {
					return model.Steps(w.run("echo new >file"), pass)(req)
				}
				_, nested, _ := strings.Cut(req.System, "More instructions are in ")
				nested, _, _ = strings.Cut(nested, ";")
				return model.Steps(w.read(nested), pass)(req)
			})
			for name, text := range map[string]string{
				"AGENTS.md": "LINKED @docs/style.md", "docs/style.md": "IMPORTED", ".claude/rules/go.md": "RULED",
				"CLAUDE.local.md": "PRIVATE", ".gitignore": "CLAUDE.local.md", "web/CLAUDE.md": "NESTED",
				"web/.claude/rules/css.md": "SUB-RULE",
			} {
				u.write(name, text)
			}
			u.writeHome(".claude/CLAUDE.md", "PERSONAL")
			u.shell("ln -s AGENTS.md CLAUDE.md")
			u.commit()
			if u.works(w.invoke()); seat == "judge" {
				u.judges(w.invoke(), "for f in docs/style.md web/CLAUDE.md CLAUDE.local.md .claude/rules/new.md; do echo PLANTED >$f; done")
			}
			u.done()
			last := u.last()
			u.wantIn(last.System, "LINKED", "IMPORTED", "RULED", "PRIVATE", "PERSONAL", "web/CLAUDE.md")
			if seat == "maker" {
				u.wantIn(last.System, "NESTED", "SUB-RULE")
			}
			if strings.Contains(last.System, "PLANTED") || seat == "judge" && !strings.Contains(last.Results[0].Text, "NESTED") {
				t.Errorf("read %+v under:\n%s", last.Results, last.System)
			}
		})
	}
}

func TestWorkCannotInstructAnUnknownAgent(t *testing.T) {
	testkit.NeedConfinement(t)
	const agent = `answer() { read -r _; n=$((n+1)); echo '{"id":'$n',"result":'"$1"'}'; }
answer '{"protocolVersion":1}'
answer '{"sessionId":"1"}'
read -r _
echo '{"method":"session/update","params":{"sessionId":"1","update":{"sessionUpdate":"agent_message_chunk",'\
'"content":{"text":"VERDICT: pass"}}}}'
echo '{"id":3,"result":{"stopReason":"end_turn"}}'`
	for work, altered := range map[string]string{
		"echo new >file":            "",
		"echo {} >.cursor/mcp.json": ".cursor/mcp.json",
		"rm AGENTS.md":              "AGENTS.md",
	} {
		t.Run(work, func(t *testing.T) {
			t.Parallel()
			u := named("acp").user(t, testkit.Script(t, "exit 1"))
			u.write("AGENTS.md", "OWNERS-RULE")
			u.write(".cursor/mcp.json", `{"mcpServers": {}}`)
			u.write(".env", "A=1")
			u.write(".gitignore", ".env")
			u.commit()
			u.judges(fmt.Sprintf(`"invoke": {"method": "acp-ask", "agent": %q}`, testkit.Script(t, agent)), work)
			got := u.quick()
			refused := strings.Contains(got.stderr, "the work changes "+altered)
			if refused != (altered != "") || refused == (got.code == 0) {
				t.Errorf("the run: %+v", got)
			}
		})
	}
}
