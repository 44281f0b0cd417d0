// Package codex is the backend for OpenAI's Codex CLI.
//
// Codex runs every command in a sandbox of its own, read-only for a consult. What it would run
// outside that sandbox is turned off in both modes: commands that a rule allows, MCP servers,
// and the settings of a trusted project. That sandbox cannot start inside ours, so
// where the caller is confined already, ours takes its place. So it does where the system lets none start.
package codex

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"agent-team/internal/agent/backend"
)

// New returns the backend. It runs the program that CODEX_ASK_BIN names, else codex.
func New() backend.CLI {
	return backend.CLI{
		Program:       "codex",
		BinVar:        "CODEX_ASK_BIN",
		Install:       "install Codex with: npm install -g @openai/codex",
		Chars:         1 << 20,
		Keeps:         state,
		Sandbox:       sandbox,
		Shelter:       shelter,
		Needs:         access,
		OwnersHosts:   ownersHosts,
		Launch:        launch,
		Reaches:       service,
		Notes:         notes,
		LoginArgs:     []string{"login", "status"},
		LoginOnStderr: true,
		Login:         login,
	}
}

func notes(req backend.Request) []backend.Note { return append(billing(req), sandboxNotes(req)...) }

func launch(req backend.Request) backend.Launch {
	// Codex takes any other id for the name of a thread, and starts a new one without a word.
	if req.Session != "" && !isUUID(req.Session) {
		return backend.Launch{Err: backend.Errorf(backend.NoSession, "%q is not a conversation of codex", req.Session)}
	}
	user := readUser(req.Env)
	user.env = req.OwnEnv() // Codex may be asked about the login, and is not looked for among a worker's programs
	req, ownInstructions := instruct(req)
	l := backend.Launch{
		Args:  []string{"exec", "--json", "--skip-git-repo-check", "--ignore-rules", "--cd", req.Dir},
		Env:   []string{backend.NoZshFiles},
		Stdin: req.Prompt,
		Reader: &reader{
			dir: req.Dir, before: req.Total, structured: len(req.Schema) > 0,
			subscription: req.Endpoint == nil && user.subscribes(), model: cmp.Or(req.Model, user.settings().Model),
		},
	}
	l.Args = append(l.Args, overrides(slices.Concat(unattended(req.Web), user.withoutServers(), distrust(req.Dir, user, !ownInstructions))...)...)
	if ownInstructions {
		l.Args = append(l.Args, overrides("project_doc_max_bytes=0")...)
	}
	if req.Endpoint != nil {
		l.Env = append(l.Env, backend.EndpointKey+"="+req.Endpoint.Key(req.Env))
		l.Args = append(l.Args, overrides(provider(*req.Endpoint)...)...)
	}
	switch {
	case sheltered(req):
		l.Args = append(l.Args, "--sandbox", "danger-full-access")
		l.Args = append(l.Args, overrides("sqlite_home="+quote(user.databases()))...)
	case req.Mode == backend.Worker:
		equip(&l, req)
	case keepsSecrets(req):
		l.Args = append(l.Args, permissions(req, nil)...)
	default:
		l.Args = append(l.Args, "--sandbox", "read-only")
	}
	l.Args = append(l.Args, withoutKeys(req)...)
	if req.Mode == backend.Consult {
		l.Args = append(l.Args, overrides("features.hooks=false", "notify=[]")...)
	}
	if req.Model != "" {
		l.Args = append(l.Args, "--model="+req.Model)
	}
	if req.Effort != "" {
		l.Args = append(l.Args, overrides("model_reasoning_effort="+quote(req.Effort))...)
	}
	if len(req.Schema) > 0 {
		l.Files = []backend.FileArg{{Flag: "--output-schema", Text: strict(req.Schema)}}
	}
	// Last, because resume rejects the flags for the sandbox and the directory.
	if req.Session != "" {
		l.Args = append(l.Args, "resume", req.Session)
	}
	l.Args = append(l.Args, "-")
	return l
}

// unattended are the settings of every call. Features are set as keys, since --disable fails on a name that a version lacks.
func unattended(web bool) []string {
	search := "web_search=disabled"
	if web {
		search = "web_search=live"
	}
	return []string{
		"approval_policy=never", search,
		"features.apps=false", "features.plugins=false", // each brings tools that act outside the sandbox
		"features.unbounded_connection_retries=false", // or a service that is down is waited for without end
		"analytics.enabled=false",                     // or the exit waits for their upload
		// Each lets the shell's startup files change PATH.
		"allow_login_shell=false", "features.shell_snapshot=false",
	}
}

// provider are the settings that send a call to the endpoint.
func provider(e backend.Endpoint) []string {
	return []string{
		"model_provider=agent-team",
		"model_providers.agent-team={name=\"endpoint\",wire_api=\"responses\",base_url=" + quote(e.URL) + ",env_key=" + quote(backend.EndpointKey) + "}",
	}
}

// overrides turns "key=value" settings, whose values are TOML, into flags.
func overrides(settings ...string) (args []string) {
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	return args
}

// quote makes a string of JSON, which is also one of TOML.
func quote(text string) string {
	data, _ := json.Marshal(text) // every string can be written
	return string(data)
}

// isUUID uses no regular expression, which every resumed call would have to compile.
func isUUID(id string) bool {
	shape := strings.Map(func(r rune) rune {
		if strings.ContainsRune("123456789abcdef", r) {
			return '0'
		}
		return r
	}, id)
	return shape == "00000000-0000-0000-0000-000000000000"
}
