// Package claude is the backend for the Claude Code CLI.
//
// A consult gets read-only tools and loads none of the project's settings, hooks or MCP servers, since each of those
// can run commands. What it must obey of those settings is passed on. A worker edits and runs commands without
// bypassing permissions, which the CLI refuses to do for root.
package claude

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/confine"
	"agent-team/internal/proc"
)

// New returns the backend. It runs the program that CLAUDE_ASK_BIN names, else claude.
func New() backend.CLI {
	return backend.CLI{
		Program:     "claude",
		BinVar:      "CLAUDE_ASK_BIN",
		Install:     "install Claude Code with: npm install -g @anthropic-ai/claude-code",
		Keeps:       state,
		Needs:       access,
		Renews:      renewal,
		OwnersHosts: ownersHosts,
		Launch:      launch,
		Reaches:     service,
		Notes:       notes,
		LoginArgs:   []string{"auth", "status"},
		Login:       login,
	}
}

// call is a request on its way to becoming a launch.
type call struct {
	backend.Request
	owner    backend.Owner
	settings settings
	account  account

	launch  backend.Launch
	overlay overlay
}

func newCall(req backend.Request) *call {
	s := readSettings(settingsFiles(req.Env, req.Dir))
	return &call{
		Request: req, owner: backend.OwnerOf(req.Env), settings: s, account: accountOf(req.Env, s),
		overlay: overlay{Env: map[string]string{}},
	}
}

func notes(req backend.Request) []backend.Note {
	c := newCall(req)
	if req.Endpoint != nil {
		return c.settings.sandboxNotes(req)
	}
	return append(c.account.billing(), c.settings.sandboxNotes(req)...)
}

func launch(req backend.Request) backend.Launch {
	c := newCall(req)
	c.launch = plainLaunch(req, c.account)
	if c.launch.Err = c.dropSandbox(); c.launch.Err == nil {
		c.launch.Err = c.reachService()
	}
	if err := c.shield(); err != nil && c.launch.Err == nil {
		c.launch.Err = backend.Errorf(backend.Failed, "prepare the shell of claude: %v", err)
	}
	c.deny()
	c.instruct()
	c.setEffort()
	if req.Mode == backend.Worker {
		c.fence()
		c.keepHookExports()
		c.allowLongCommands()
	}
	c.launch.Files = append(c.overlay.files(), c.launch.Files...)
	return c.launch
}

func (c *call) reachService() *backend.Error {
	if c.Endpoint != nil {
		return c.connectToEndpoint()
	}
	if err := c.connect(); err != nil {
		return err
	}
	if err := c.relayKeyHelper(); err != nil {
		return backend.Errorf(backend.Failed, "prepare the %s of claude: %v", keyHelper, err)
	}
	return nil
}

// setEffort also replaces the owner's variable, which the CLI would prefer to the flag.
func (c *call) setEffort() {
	const variable = "CLAUDE_CODE_EFFORT_LEVEL"
	if c.Effort == "" {
		return
	}
	c.launch.Args = append(c.launch.Args, "--effort="+c.Effort)
	if proc.AnySet(c.account.env, variable) {
		c.overlay.Env[variable] = c.Effort
	}
}

// keepHookExports lets a SessionStart hook save its variables, in the folder of this conversation alone: the user's
// own sessions run what is in theirs. The id is new each time, since that of a failed first call stays "in use".
func (c *call) keepHookExports() {
	if !c.Confine.Enforced() {
		return
	}
	id := c.Session
	if id == "" {
		id = backend.NewUUID()
		c.launch.Args = append(c.launch.Args, "--session-id", id)
	}
	folder := filepath.Join(configDir(c.Env), "session-env", id)
	if filepath.Base(folder) == id { // a channel's file could name any path
		c.launch.Keeps = append(c.launch.Keeps, confine.Place{Path: folder, Make: true})
	}
}

// plainLaunch is the part of a launch that is the same whatever the settings are.
func plainLaunch(req backend.Request, payer account) backend.Launch {
	l := backend.Launch{
		// With the snapshot on, a resumed call would keep the system prompt of the first.
		Args: append([]string{"-p", "--output-format", "stream-json", "--verbose", "--system-prompt-snapshot", "off"}, permissions(req)...),
		Env: []string{
			"CLAUDE_CODE_DISABLE_ATTACHMENTS=1",      // or "@path" in a prompt inlines any file on the machine
			"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1", // or the call outlives its answer
			"CLAUDE_CODE_DISABLE_AUTO_MEMORY=1",      // or the model is told to write the owner's notes
		},
		Stdin:  req.Prompt,
		Reader: &reader{resumed: req.Session != "", structured: len(req.Schema) > 0, account: payer, foreign: req.Endpoint != nil},
	}
	if proc.Getenv(req.Env, "CLAUDE_CODE_MAX_RETRIES") == "" {
		l.Env = append(l.Env, "CLAUDE_CODE_MAX_RETRIES=3") // the default spends three minutes on a wrong key
	}
	if strings.HasPrefix(req.Prompt, "/") {
		l.Stdin = " " + req.Prompt // or it would be run as a command
	}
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
	return l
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
