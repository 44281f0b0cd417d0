package agent

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent-team/internal/agent/backend"
	"agent-team/internal/confine"
	"agent-team/internal/home"
	"agent-team/internal/proc"
	"agent-team/internal/roster"
	"agent-team/internal/testkit"
)

var (
	secretVariables = []string{
		"ANTHROPIC_API_KEY", "AWS_SECRET_ACCESS_KEY", "CODEX_API_KEY", "GATEWAY", "GEMINI_API_KEY", "GH_TOKEN",
		"MY_API_KEY", "OPENROUTER_API_KEY", "XAI_API_KEY", "COPILOT_PROVIDER_HEADERS", "CURSOR_API_KEY",
	}
	secretFiles = []string{
		".aws/credentials", ".claude/.credentials.json", ".codex/auth.json", ".config/gcloud/credentials.db",
		".gemini/oauth_creds.json", ".grok/auth.json", ".local/share/opencode/auth.json", "second/.credentials.json",
		".copilot/config.json", ".qwen/oauth_creds.json", ".kimi-code/credentials/kimi-code.json",
		".config/cursor/auth.json", ".gemini/antigravity-acp/token.json",
	}
)

// ownersCall is a worker's request in a home that has these files, on a PATH that has programs of these names.
func ownersCall(t *testing.T, files map[string]string, variables ...string) backend.Request {
	t.Helper()
	env := testkit.Env(t, variables...)
	user := proc.Getenv(env, "HOME")
	for _, name := range strings.Fields("opencode claude-agent-acp copilot qwen kimi agent agy_acp_server.par") {
		testkit.WriteFile(t, filepath.Join(user, "bin", name), "#!/bin/sh\n")
	}
	for name, text := range files {
		testkit.WriteFile(t, filepath.Join(user, name), text)
	}
	team := &roster.Roster{Members: []roster.Member{
		{Endpoint: &roster.Endpoint{KeyEnv: "GATEWAY"}},
		{Invoke: roster.Invoke{Env: map[string]*string{"CLAUDE_CONFIG_DIR": new(filepath.Join(user, "second"))}}},
	}}
	policy := Policy(team, home.Dir(filepath.Join(user, "team")), filepath.Join(user, "state"))
	env = proc.Setenv(env, "PATH="+filepath.Join(user, "bin"))
	return backend.Request{Dir: testkit.TempDir(t), Mode: backend.Worker, Env: env, Confine: &policy}
}

// known lists the secrets that are left by what is withheld and hidden.
func known(user string, withheld []string, sight confine.Sight) string {
	isWithheld := func(name string) bool { return slices.Contains(withheld, name) }
	names := slices.DeleteFunc(slices.Clone(secretVariables), isWithheld)
	for _, name := range secretFiles {
		holdsIt := func(path string) bool { return strings.HasPrefix(filepath.Join(user, name)+"/", path+"/") }
		if !slices.ContainsFunc(sight.Hidden, holdsIt) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

func TestEachMemberKeepsItsOwnSecretsOnly(t *testing.T) {
	const (
		claudeLogin = " .claude/.credentials.json"
		codexLogin  = " .codex/auth.json"
	)
	tests := []struct {
		name, method, agent string
		script              string // an external member's
		file, text          string
		variables, given    []string
		endpoint            *backend.Endpoint
		want, commandsGet   string
	}{
		{name: "claude", method: "claude-ask", want: "ANTHROPIC_API_KEY" + claudeLogin},
		{
			name: "Bedrock", method: "claude-ask",
			file: ".claude/settings.json", text: `{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}`,
			want: "ANTHROPIC_API_KEY AWS_SECRET_ACCESS_KEY .aws/credentials" + claudeLogin,
		},
		{
			name: "key helper", method: "claude-ask",
			file: ".claude/settings.json", text: `{"apiKeyHelper": "echo $MY_API_KEY"}`,
			want: "ANTHROPIC_API_KEY MY_API_KEY" + claudeLogin,
		},
		{
			name: "second account", method: "claude-ask", variables: []string{"CLAUDE_CONFIG_DIR=~/second"},
			want: "ANTHROPIC_API_KEY second/.credentials.json",
		},
		{
			name: "invoke.env", method: "claude-ask", given: []string{"GH_TOKEN", "ANTHROPIC_API_KEY"},
			want: "ANTHROPIC_API_KEY GH_TOKEN" + claudeLogin, commandsGet: "GH_TOKEN",
		},
		{name: "endpoint", method: "codex-ask", endpoint: &backend.Endpoint{KeyVariable: "GATEWAY"}, want: codexLogin[1:]},
		{
			name: "Codex's provider", method: "codex-ask", file: ".codex/config.toml",
			text: "[model_providers.mine]\nenv_key = 'MY_API_KEY'\n[mcp_servers.x]\nbearer_token_env_var = 'GH_TOKEN'\n",
			want: "CODEX_API_KEY MY_API_KEY" + codexLogin,
		},
		{
			name: "Vertex", method: "gemini-ask", variables: []string{"GOOGLE_GENAI_USE_VERTEXAI=true"},
			want: "GEMINI_API_KEY .config/gcloud/credentials.db .gemini/oauth_creds.json",
		},
		{name: "grok", method: "grok-ask", want: "XAI_API_KEY .grok/auth.json"},
		{
			name: "OpenCode's provider", method: "acp-ask", agent: "opencode acp",
			file: ".config/opencode/opencode.json", text: `{"model": "openrouter/x"}`,
			want: "OPENROUTER_API_KEY .local/share/opencode/auth.json",
		},
		{name: "adapter", method: "acp-ask", agent: "claude-agent-acp", want: "ANTHROPIC_API_KEY" + claudeLogin},
		{
			name: "Copilot", method: "acp-ask", agent: "copilot --acp",
			want: "COPILOT_PROVIDER_HEADERS .copilot/config.json",
		},
		{name: "Qwen", method: "acp-ask", agent: "qwen --acp", want: ".qwen/oauth_creds.json"},
		{
			name: "Qwen's second account", method: "acp-ask", agent: "qwen --acp",
			variables: []string{"QWEN_HOME=~/second"}, want: "second/.credentials.json",
		},
		{name: "Kimi", method: "acp-ask", agent: "kimi acp", want: ".kimi-code/credentials/kimi-code.json"},
		{name: "Cursor", method: "acp-ask", agent: "agent -f acp", want: "CURSOR_API_KEY .config/cursor/auth.json"},
		{
			name: "Antigravity", method: "acp-ask", agent: "agy_acp_server.par",
			want: ".gemini/antigravity-acp/token.json",
		},
		{name: "external on Qwen", script: `exec qwen -p "$@" # an agent`, want: ".qwen/oauth_creds.json"},
		{name: "external on Cursor", script: `/opt/cursor-agent -p`, want: "CURSOR_API_KEY .config/cursor/auth.json"},
		{name: "external", script: `curl -H "Key: $MY_API_KEY"; ls ~/.claude`, want: "MY_API_KEY"},
		{name: "external on a wrapper", script: `exec codex-ask "$@"`, want: "CODEX_API_KEY" + codexLogin},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			files := map[string]string{"bin/mine": "#!/bin/sh\n" + tt.script}
			for _, name := range secretFiles {
				files[name] = "{}"
			}
			if tt.file != "" {
				files[tt.file] = tt.text
			}
			variables := slices.Clone(tt.variables)
			for _, name := range secretVariables {
				variables = append(variables, name+"=dummy")
			}
			req := ownersCall(t, files, variables...)
			user := proc.Getenv(req.Env, "HOME")
			for _, pair := range tt.variables {
				req.Env = proc.Setenv(req.Env, strings.Replace(pair, "~", user, 1))
			}
			req.Given, req.Endpoint = tt.given, tt.endpoint
			if got := known(user, req.Confine.Withheld(req.Env), req.Confine.Sight(req.Env)); got != "" {
				t.Errorf("a gate knows %s", got)
			}

			command := backend.ReadCommand([]string{"mine"}, req.Env)
			var needs backend.Stateful = wrapped{home.Dir(filepath.Join(user, "team")), command}
			if tt.method != "" {
				needs, _ = Builtin(roster.Member{Invoke: roster.Invoke{Method: tt.method, Agent: tt.agent}})
			}
			req = req.WithState(needs).WithAccess(needs.Access(req))
			if got := known(user, req.Confine.Withheld(req.Env), req.Policy().Sight(req.Env)); got != tt.want {
				t.Errorf("the member knows %q, want %q", got, tt.want)
			}
			if got := known(user, req.Shield.Variables, req.Shield.Sight); got != tt.commandsGet {
				t.Errorf("its commands know %q, want %q", got, tt.commandsGet)
			}
		})
	}
}

func TestOwnersHosts(t *testing.T) {
	const claude, codex = ".claude/settings.json", ".codex/config.toml"
	const gemini, grok = ".gemini/settings.json", ".grok/config.toml"
	tests := []struct{ name, method, file, text, want string }{
		{"sandbox off", "claude-ask", claude, `{"sandbox": {"network": {"allowedDomains": ["a.test"]}}}`, "open"},
		{"no list", "claude-ask", claude, `{"sandbox": {"enabled": true}}`, ""},
		{"lists", "claude-ask", claude, `{"permissions": {"allow": ["WebFetch(domain:b.test)"]}, "sandbox": {"enabled": true,
			"network": {"allowedDomains": ["*.a.test", "*.c.test"], "deniedDomains": ["x.c.test"]}}}`, "*.a.test b.test"},
		{"nothing set", "codex-ask", codex, "", "open"},
		{"closed", "codex-ask", codex, "sandbox_workspace_write.network_access = false", ""},
		{"profile", "codex-ask", codex, "default_permissions = 'p'\n[permissions.p.network]\nenabled = true\n" +
			"domains = {'**.a.test' = 'allow', 'b.test' = 'deny'}", "*.a.test a.test"},
		{"container", "gemini-ask", gemini, `{"tools": {"sandbox": true}}`, "open"},
		{"closed", "gemini-ask", gemini, `{"tools": {"sandbox": {"enabled": true, "networkAccess": false}}}`, ""},
		{"workspace", "grok-ask", grok, "[sandbox]\nprofile = 'workspace'", "open"},
		{"strict", "grok-ask", grok, "[sandbox]\nprofile = 'strict'", ""},
	}
	for _, tt := range tests {
		t.Run(tt.method+" "+tt.name, func(t *testing.T) {
			b, err := Builtin(roster.Member{Invoke: roster.Invoke{Method: tt.method}})
			if err != nil {
				t.Fatal(err)
			}
			got := "open"
			if hosts, limited := backend.OwnersHosts(b, ownersCall(t, map[string]string{tt.file: tt.text})); limited {
				got = strings.Join(hosts, " ")
			}
			if got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}
