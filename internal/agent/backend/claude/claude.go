// Package claude is the backend for the Claude Code CLI.
//
// A consult gets read-only tools and none of the project's settings, hooks or MCP
// servers, since each of those can run commands. A worker edits and runs commands
// without bypassing permissions, which the CLI refuses to do for root.
package claude

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

const loginHint = "log in with: claude auth login"

// New returns the backend. It runs the program that CLAUDE_ASK_BIN names, else claude.
func New() backend.CLI {
	return backend.CLI{
		Program:   "claude",
		BinVar:    "CLAUDE_ASK_BIN",
		Install:   "install Claude Code with: npm install -g @anthropic-ai/claude-code",
		Keeps:     state,
		Launch:    launch,
		LoginArgs: []string{"auth", "status"},
		Login:     login,
	}
}

func launch(req backend.Request) backend.Launch {
	l := backend.Launch{
		// With the snapshot on, a resumed call would keep the system prompt of the first.
		Args: append([]string{"-p", "--output-format", "stream-json", "--verbose", "--system-prompt-snapshot", "off"}, permissions(req)...),
		Env: []string{
			"CLAUDE_CODE_DISABLE_ATTACHMENTS=1",      // or "@path" in a prompt inlines any file on the machine
			"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1", // or the call outlives its answer
		},
		Stdin:  req.Prompt,
		Reader: &reader{resumed: req.Session != "", structured: len(req.Schema) > 0, metered: metered(req.Env)},
	}
	if proc.Getenv(req.Env, "CLAUDE_CODE_MAX_RETRIES") == "" {
		l.Env = append(l.Env, "CLAUDE_CODE_MAX_RETRIES=3") // the default spends three minutes on a wrong key
	}
	if strings.HasPrefix(req.Prompt, "/") {
		l.Stdin = " " + req.Prompt // or it would be run as a command
	}
	// The CLI names a new conversation itself: an id of ours would be "already in use" after a failed first call.
	if req.Session != "" {
		l.Args = append(l.Args, "--resume", notAFlag(req.Session))
	}
	if req.Model != "" {
		l.Args = append(l.Args, "--model", notAFlag(req.Model))
	}
	if len(req.Schema) > 0 {
		l.Args = append(l.Args, "--json-schema", withoutDialect(req.Schema))
	}
	if req.Mode == backend.Worker {
		l.Scratch = func(dir string) (args, env []string, err error) {
			variable, err := restoreSearch(dir, req.Env)
			return nil, []string{variable}, err
		}
	}
	// A consult's flags stop the CLI from loading CLAUDE.md. A worker's do not, but it would follow a link anywhere.
	text, linksOut := guidance(req.Dir, proc.Getenv(req.Env, "HOME"))
	if linksOut {
		l.Env = append(l.Env, "CLAUDE_CODE_DISABLE_CLAUDE_MDS=1")
	}
	if text != "" && (req.Mode == backend.Consult || linksOut) {
		l.Files = []backend.FileArg{{Flag: "--append-system-prompt-file", Text: text}}
	}
	return l
}

// permissions names every tool on offer. That is what keeps a consult read-only, and it halves a worker's requests.
func permissions(req backend.Request) []string {
	tools, allowed := []string{"Read", "Grep", "Glob"}, []string{}
	args := []string{"--permission-mode", "dontAsk", "--setting-sources", "user", "--safe-mode", "--strict-mcp-config"}
	if req.Mode == backend.Worker {
		// Edit and Write are not among the allowed: acceptEdits grants them inside the directory only.
		tools, allowed = append(tools, "Bash", "Edit", "Write"), append(allowed, "Bash")
		args = []string{"--permission-mode", "acceptEdits", "--strict-mcp-config"}
	}
	if req.Web {
		tools, allowed = append(tools, "WebSearch", "WebFetch"), append(allowed, "WebSearch", "WebFetch")
	}
	args = append(args, "--tools", strings.Join(tools, ","))
	if len(allowed) > 0 {
		args = append(args, "--allowedTools", strings.Join(allowed, ","))
	}
	return args
}

// notAFlag keeps a value from a roster or a channel's file from being read as a flag.
func notAFlag(value string) string { return strings.TrimLeft(value, "-") }

// withoutDialect drops "$schema", of which the CLI accepts only draft 7.
func withoutDialect(schema json.RawMessage) string {
	var keys map[string]json.RawMessage
	if json.Unmarshal(schema, &keys) != nil {
		return string(schema) // the CLI says what is wrong with it
	}
	delete(keys, "$schema")
	data, _ := json.Marshal(keys) // what was just read can be written
	return string(data)
}

// keyed reports whether the environment has a login, which the CLI prefers to the stored one.
func keyed(env []string) bool {
	return proc.AnySet(env, "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN") || metered(env)
}

func login(stdout string, env []string) error {
	if gjson.Get(stdout, "loggedIn").Type != gjson.False || keyed(env) {
		return nil
	}
	return backend.Errorf(backend.LoggedOut, "claude is not logged in").WithHint(loginHint)
}

// metered reports whether calls are billed by use although the CLI has no API key.
func metered(env []string) bool {
	return proc.AnySet(env, "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
}
