package acp

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"time"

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

// explainOpenCode classes a failure of the model service. The protocol's error is the same for
// every HTTP status, so that is read from OpenCode's record of the conversation.
func explainOpenCode(ctx context.Context, in incident, failure *backend.Error) {
	var recorded gjson.Result
	name := in.refusal.data.Get("errorName").Str
	if name == "APIError" {
		recorded = lastOpenCodeError(ctx, in)
	}
	switch status := recorded.Get("statusCode").Int(); {
	case status == 401 || status == 402 || failure.Class == backend.LoggedOut:
		failure.Class, failure.Hint = backend.LoggedOut, "check the provider's key and credit, or log in with: opencode auth login"
	case name == "ContextOverflowError":
		failure.TooLong()
	case status == 429:
		failure.Throttle()
		if seconds := recorded.Get("responseHeaders.retry-after").Int(); seconds > 0 {
			failure.RetryAt = time.Now().Add(time.Duration(seconds) * time.Second)
		}
	case status >= 500 || recorded.Get("isRetryable").Bool():
		failure.Class = backend.Transient
	}
}

// lastOpenCodeError returns the details of the error that ends the conversation, or nothing.
func lastOpenCodeError(ctx context.Context, in incident) (details gjson.Result) {
	// A file, since the export holds the whole conversation.
	export, err := os.CreateTemp("", "agent-team-*")
	if err != nil {
		return details
	}
	defer export.Close()
	_ = os.Remove(export.Name())
	command := in.command
	command.Argv, command.Stdout, command.Timeout = []string{command.Argv[0], "export", in.session}, export, time.Minute
	if _, err := command.Run(ctx); err != nil {
		return details
	}
	_, _ = export.Seek(0, io.SeekStart)

	// The export is {"info": …, "messages": […]}, and is read one message at a time.
	decoder := json.NewDecoder(export)
	var value json.RawMessage
	_, _ = decoder.Token()
	for key, err := decoder.Token(); key != "messages"; key, err = decoder.Token() {
		if err != nil || decoder.Decode(&value) != nil {
			return details
		}
	}
	_, _ = decoder.Token()
	for decoder.More() && decoder.Decode(&value) == nil {
		details = gjson.GetBytes(value, "info.error.data")
	}
	return details
}
