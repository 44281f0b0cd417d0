package acp

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

const (
	openCodeConfig = "OPENCODE_CONFIG_CONTENT"
	// openCodeMode is a name that no user's config has, since OpenCode would merge that agent's permissions with ours.
	openCodeMode = "agent-team-consult"
)

// openCodeReadOnly adds an agent that can only read to the user's inline config. OpenCode's own plan
// agent keeps a shell, and a top-level permission loses to the user's.
func openCodeReadOnly(req backend.Request) (restraint, error) {
	if path := projectPlugin(req.Dir, proc.Getenv(req.Env, "HOME")); path != "" {
		return restraint{}, backend.Errorf(backend.Refused, "opencode cannot be consulted here: it would run any plugin in %s, which could write", path).
			WithHint("move plugins that you trust to your own OpenCode config, or let it write with --work")
	}
	files, err := instructionFiles(req)
	if err != nil {
		return restraint{}, err
	}
	config, err := inlineConfig(req.Env)
	if err != nil {
		return restraint{}, err
	}
	// The last rule that matches wins, so the order of keys counts, here and in all that the user wrote.
	rules := `"*":"deny","external_directory":"allow","read":` + readRules(req) + `,"grep":"allow","glob":"allow"`
	if req.Web {
		rules += `,"webfetch":"allow","websearch":"allow"`
	}
	config.put("agent", openCodeMode, json.RawMessage(`{"mode":"primary","permission":{`+rules+`}}`))
	for _, file := range gjson.ParseBytes(config["instructions"]).Array() {
		files = append(files, file.Str)
	}
	config["instructions"] = encode(files)
	config["lsp"] = encode(false) // reading a file would start a language server, which can be the project's own program
	return restraint{mode: openCodeMode, env: []string{
		config.variable(),
		"OPENCODE_DISABLE_PROJECT_CONFIG=1", // it could loosen the rules, and its tools and MCP servers run code
	}}, nil
}
