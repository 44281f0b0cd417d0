package install

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

const commands = "acp-ask claude-ask codex-ask gemini-ask grok-ask team"

// TestARelease follows the real product from a repository to users' machines.
func TestARelease(t *testing.T) {
	testkit.Exhaustive(t)
	builder := emptyMachine(t)
	builder.provideGo()
	builder.provideReleaseTools()
	builder.env = append(builder.env, "TMPDIR="+builder.user)
	builder.copyIn("origin", strings.Fields(`.claude-plugin .gitignore CONTRIBUTING.md LICENSE README.md cmd docs embed.go go.mod go.sum
		install.sh internal roster scripts skills templates`)...)
	commit := builder.commitAll("origin")
	version := gjson.Get(builder.read("origin/.claude-plugin/plugin.json"), "version").Str
	builder.release(0, "origin", version)
	archive := builder.path("origin/dist/agent-team-" + version + "-" + host + ".tar.gz")

	t.Run("from the archive, without Go", func(t *testing.T) {
		m := emptyMachine(t)
		m.unpack(archive, "download")
		m.lists("download", ".claude-plugin CONTRIBUTING.md LICENSE README.md docs install.sh prebuilt roster skills")
		m.holds("download/.claude-plugin/plugin.json", builder.read("origin/.claude-plugin/plugin.json"))
		for _, path := range []string{builder.user, builder.shell(`printf %s "$GOMODCACHE"`)} {
			if strings.Contains(m.read("download/prebuilt/bin/team"), path+"/") {
				t.Errorf("team has the builder's path %s in it", path)
			}
		}
		m.shell("download/install.sh")
		m.worksAlone(version + "+" + commit)
	})

	t.Run("from a clone", func(t *testing.T) {
		m := emptyMachine(t)
		m.provideGo()
		m.checkout = m.path("clone")
		m.shell(`git clone -q "file://$1" clone; clone/install.sh`, builder.path("origin"))
		m.worksAlone(commit)
	})

	t.Run("unpacked in the home, upgraded and removed", func(t *testing.T) {
		m := emptyMachine(t)
		m.write("agent-team/bin/claude-ask", "the old script")
		for range 2 {
			m.unpack(archive, "agent-team")
			m.install(0)
			m.lists(".local/bin", commands)
			m.lists("agent-team/backups", "claude-ask")
		}
		m.holds("agent-team/backups/claude-ask", "the old script")
		m.install(0, "--uninstall")
		for _, dir := range []string{".local/bin", "agent-team/bin", ".claude/skills"} {
			m.lists(dir, "")
		}
		m.install(0)
		m.says(m.run(0, m.path(".local/bin/team"), "--version"), commit)
	})

	t.Run("over the shell script", func(t *testing.T) { overTheShellScript(t, archive) })
}

// worksAlone deletes what was installed from, and then does what a new user would.
func (m *machine) worksAlone(version string) {
	m.must(os.RemoveAll(m.checkout))
	m.lists(".local/bin", commands)
	for name := range strings.FieldsSeq(commands) {
		m.says(m.run(0, m.path(".local/bin/"+name), "--version"), name+" "+version+"\n")
	}
	m.says(m.read(".claude/skills/team/SKILL.md"), "name: team")

	m.env = append(m.env, "PATH="+m.path(".local/bin")+":"+m.path("tools")+":/usr/bin:/bin", "TMPDIR="+testkit.TempDir(m))
	m.Run("the demo", func(t *testing.T) {
		m := m.within(t)
		m.says(m.shell("team demo"), "[slug] verified", "[initials] verified")
	})
	m.Run("a task, with the roster as it was installed", func(t *testing.T) {
		m := m.within(t)
		m.useClaude(func(req model.Request) model.Response {
			if !slices.Contains(req.Tools, "Write") {
				return model.Say("VERDICT: pass")
			}
			return model.Steps(model.Call("Write", model.Input{"file_path": "hello.txt", "content": "hello\n"}), model.Say("Written."))(req)
		})
		m.write("project/README", "A project.\n")
		m.commitAll("project")
		m.shell(`cd project; team run --quick --json "write hello.txt" >../status`)
		if got := gjson.Get(m.read("status"), "[status,applied,subtasks.0.executor,subtasks.0.verifier]").Raw; got != `["done",true,"sonnet","opus"]` {
			t.Errorf("the run ended as %s", got)
		}
		m.holds("project/hello.txt", "hello\n")
	})
}

// within is the same machine in a subtest.
func (m *machine) within(t *testing.T) *machine {
	return &machine{T: t, user: m.user, checkout: m.checkout, env: slices.Clone(m.env)}
}

// useClaude gives the user the pinned Claude Code, whose model is the script.
func (m *machine) useClaude(script model.Script) *model.Server {
	m.Helper()
	claude := testkit.Agent(m, "claude")
	server := model.Start(m, script)
	m.env = append(append(m.env, server.ClaudeEnv()...), "CLAUDE_ASK_BIN="+claude)
	return server
}

// proseRoster is written for a model to read, as those of the shell script were.
const proseRoster = `{
  "_comment": "Who does what.", "version": 1, "updated": "last spring",
  "members": [
    {"name": "me", "provider": "anthropic", "model": "that of the session", "invoke": {"method": "current-session"}, "notes": "Leads."},
    {"name": "thinker", "provider": "anthropic", "model": "opus", "budget": "dear, so use it rarely",
     "invoke": {"method": "agent-tool", "detached_alt": "claude-ask -m opus -w -c <channel> -d <dir> \"<spec>\""}},
    {"name": "doer", "provider": "anthropic", "model": "sonnet", "invoke": {"method": "agent-tool"}, "enabled": true}
  ],
  "assignment": {"orchestrator": "me", "executor": {"hard": "thinker", "default": "doer", "trivial": "doer"},
                 "plan_auditor": "doer", "verifier": "thinker", "second_opinion": "thinker"},
  "policies": ["Keep out of vendor/."]
}
`

func overTheShellScript(t *testing.T, archive string) {
	m := emptyMachine(t)
	m.env = append(m.env, "TMPDIR="+testkit.TempDir(t))
	server := m.useClaude(model.Steps(model.Say("Noted.")))

	// The script's user has a real conversation, which Claude Code keeps by directory.
	m.write("project/README", "A project.\n")
	session := gjson.Get(m.shell(`cd project; "$CLAUDE_ASK_BIN" -p --output-format json --model haiku "The word is quince."`), "session_id").Str
	channel := fmt.Sprintf(`"channel":"notes","sessionId":%q,"cwd":%q,"mode":"consult","model":"haiku"`, session, m.path("project"))
	data := map[string]string{
		"agent-team/team.json":             proseRoster,
		"agent-team/channels/notes.json":   `{` + channel + `,"lastUsed":"2026-03-04T05:06:07Z"}`,
		"agent-team/channels/default.json": `{"channel":"default","sessionId":"another","lastUsed":"2026-03-01T00:00:00Z","cwd":"/","mode":"work","model":null}`,
		"agent-team/logs/notes.jsonl": `{"ts":"2026-03-04T05:06:07Z",` + channel +
			`,"numTurns":1,"isError":false,"costUSD":0.01,"prompt":"The word is quince.","reply":"Noted."}` + "\n",
	}
	for name, text := range data {
		m.write(name, text)
	}
	m.write("agent-team/bin/claude-ask", "#!/bin/sh\necho the old script\n")
	m.write(".claude/skills/team/SKILL.md", "the old skill")
	m.shell(`mkdir -p .local/bin; ln -s "$HOME/agent-team/bin/claude-ask" .local/bin`)

	m.unpack(archive, "download")
	m.says(m.install(0), "kept your roster")
	m.must(os.RemoveAll(m.checkout))
	for name, text := range data {
		m.holds(name, text)
	}
	m.says(m.read("agent-team/backups/claude-ask"), "the old script")
	m.holds("agent-team/backups/team-skill/SKILL.md", "the old skill")

	m.shell(".local/bin/team roster check")
	m.says(m.shell(".local/bin/team roster show"), "thinker", "doer", "Keep out of vendor/.")
	m.says(m.shell(".local/bin/claude-ask --channels"), "notes", "default")

	// From another directory and with no model, so that both must come from the channel.
	m.says(m.shell(`.local/bin/claude-ask -c notes "Which word?"`), "Noted.")
	last := server.Last()
	m.says(last.Prompt, "Which word?")
	m.says(strings.Join(last.Earlier, "\n"), "The word is quince.")
	m.says(last.Model, "haiku")
	added, kept := strings.CutPrefix(m.read("agent-team/logs/notes.jsonl"), data["agent-team/logs/notes.jsonl"])
	if !kept || gjson.Get(added, "sessionId").Str != session {
		t.Errorf("the transcript does not go on with session %s:\n%s", session, added)
	}
}
