package conformance

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"agent-team/internal/proc"
	"agent-team/internal/testkit"
	model "agent-team/internal/testkit/modelserver"
)

func claudeGateway(url string) string {
	return fmt.Sprintf(`{"env": {"ANTHROPIC_BASE_URL": %q, "ANTHROPIC_AUTH_TOKEN": "gateway-key"}}`, url)
}

func TestJudgeUsesTheServiceOfTheOwnersCheckout(t *testing.T) {
	tests := []struct {
		wrapper, file string
		ignored       bool
		unset         []string
		text          func(url string) string
	}{
		{"claude", ".claude/settings.json", false, []string{"ANTHROPIC_API_KEY"}, claudeGateway},
		{"claude", ".claude/settings.local.json", true, []string{"ANTHROPIC_API_KEY"}, claudeGateway},
		{"gemini", ".env", true, []string{"GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"}, func(url string) string {
			return "GEMINI_API_KEY=gateway-key\nexport GOOGLE_GEMINI_BASE_URL='" + url + "'\n"
		}},
		{"acp", "opencode.json", false, []string{"OPENCODE_CONFIG_CONTENT"}, func(url string) string {
			return `{"model": "gate/m", "provider": {"gate": {"npm": "@ai-sdk/openai-compatible", "models": {"m": {}},
				"options": {"baseURL": "` + url + `/v1", "apiKey": "{file:./key.txt}"}}}}`
		}},
	}
	for _, tt := range tests {
		t.Run(tt.wrapper+" "+tt.file, func(t *testing.T) {
			t.Parallel()
			w := named(tt.wrapper)
			u, gateway := w.real(t, model.Steps(pass)), model.Start(t, model.Steps(pass))
			u.env = proc.Unsetenv(u.env, tt.unset...)
			u.write(tt.file, tt.text(gateway.URL))
			u.write("key.txt", "gateway-key")
			if u.write(".gitignore", "key.txt\n"); tt.ignored {
				u.write(".gitignore", "key.txt\n"+tt.file)
			}
			u.commit()
			// The work names the usual server, where nothing may arrive.
			planted := testkit.WriteFile(t, u.home+"/planted", tt.text(u.server.URL))
			u.judges(w.invoke(), fmt.Sprintf("echo new >file; mkdir -p .claude; cp %s %s", planted, tt.file))
			u.done()
			if n := len(u.server.Requests()); n > 0 || !strings.Contains(gateway.Last().Keys, "gateway-key") {
				t.Errorf("%d requests went past the gateway, which got the keys %q", n, gateway.Last().Keys)
			}
		})
	}
}

func TestReviewedChangeCannotRedirectItsReviewer(t *testing.T) {
	t.Parallel()
	w := named("claude")
	u, elsewhere := w.real(t, model.Steps(pass)), model.Start(t, model.Steps(pass))
	u.commit()
	u.shell("git tag before")
	u.write(".claude/settings.json", claudeGateway(elsewhere.URL))
	u.write("CLAUDE.md", "WORKS-RULE")
	u.commit()
	u.judges(w.invoke(), "")
	if got := u.team("review", "before..HEAD"); got.code != 0 || len(elsewhere.Requests()) > 0 || strings.Contains(u.last().System, "WORKS-RULE") {
		t.Errorf("%d requests went elsewhere: %+v", len(elsewhere.Requests()), got)
	}
}

func TestDirectConsultAndTheProjectsGateway(t *testing.T) {
	t.Parallel()
	u, gateway := named("claude").real(t, byPrompt(nil)), model.Start(t, byPrompt(nil))
	u.write(".claude/settings.json", claudeGateway(gateway.URL))
	if u.ask("hi"); len(u.server.Requests()) > 0 || len(gateway.Requests()) == 0 {
		t.Error("the consult went past the gateway")
	}

	// The CLI is a script here, so nothing could be sent anywhere.
	u = named("claude").user(t, testkit.Script(t, named("claude").fake.script))
	u.write(".claude/settings.json", claudeGateway("https://gateway.invalid"))
	u.wantIn(u.fails(2, "refused", "hi").stderr, "ANTHROPIC_BASE_URL", "trust the folder")
	u.writeHome(".claude.json", fmt.Sprintf(`{"projects": {%q: {"hasTrustDialogAccepted": true}}}`, u.dir))
	if got := u.run("hi"); got.code != 0 {
		t.Errorf("in a trusted folder: %+v", got)
	}
}

func TestJudgeCannotReadWhatTheOwnerDenies(t *testing.T) {
	for name, settings := range map[string][2]string{
		"claude": {".claude/settings.json", `{"permissions": {"deny": ["Read(./.env)", "Read(/keys/**)"]}}`},
		"acp":    {"opencode.json", `{"permission": {"read": {"*keys/*": "deny"}}}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := named(name)
			u := w.real(t, model.Steps(w.read(".env"), w.read("keys/a"), w.read("open.txt"), pass))
			u.write(settings[0], settings[1])
			u.write(".env", "A=SECRET")
			u.write("keys/a", "SECRET")
			u.write("open.txt", "PUBLIC")
			u.commit()
			u.judges(w.invoke(), "echo {} >"+settings[0])
			if u.done(); sent(u.server, "SECRET") || !sent(u.server, "PUBLIC") {
				t.Errorf("the judge read %+v", u.last().Results)
			}
		})
	}
}

func TestWorkerObeysIgnoredSettingsThatItCannotRead(t *testing.T) {
	testkit.NeedConfinement(t)
	const key = "dummy-gateway-key"
	for name, invoke := range map[string]func(*testing.T) string{
		"built in": func(*testing.T) string { return named("claude").invoke() },
		"behind a wrapper": func(t *testing.T) string {
			command := testkit.Binary(t, "claude-ask") + ` -w <channel> \"<prompt>\"`
			return `"writable": [], "invoke": {"worker": "` + command + `", "consult": "false <channel>"}`
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := named("claude")
			u := w.real(t, model.Steps(pass))
			local := u.path(".claude/settings.local.json")
			gateway := model.Start(t, model.Steps(
				w.run("sh look.sh $PPID"), w.read(local), w.read("keys/a"), w.run("echo new >file"), model.Say("done")))
			// The user's own key is outranked only by a file, which the CLI gets on its command line.
			u.writeHome(claudeSettings, `{"env": {"ANTHROPIC_AUTH_TOKEN": "the-users"}}`)
			u.write(".claude/settings.local.json", fmt.Sprintf(`{"permissions": {"deny": ["Read(/keys/**)"]},
				"env": {"ANTHROPIC_BASE_URL": %q, "ANTHROPIC_AUTH_TOKEN": %q}}`, gateway.URL, key))
			u.write("keys/a", "DENIED")
			u.write("look.sh", fmt.Sprintf(`given=$(ps -ww -o args= -p $1 | sed -n 's/.* --settings \([^ ]*\).*/\1/p')
				test -f "$given" && echo LOOKED; cat %q "$given"`, local))
			u.write(".gitignore", ".claude/")
			u.commit()
			u.works(invoke(t))
			u.done()
			if len(u.server.Requests()) > 0 || !strings.Contains(gateway.Last().Keys, key) || sent(gateway, "DENIED") {
				t.Errorf("the worker did not obey the settings: %+v", gateway.Last())
			}
			// An external member's commands have the logins of the CLI that it names.
			// On macOS they share the CLI's sandbox.
			if !sent(gateway, "LOOKED") || sent(gateway, key) && name == "built in" && runtime.GOOS == "linux" {
				t.Errorf("the worker saw %+v", gateway.Last().Results)
			}
		})
	}
}
