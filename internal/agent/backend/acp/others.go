package acp

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

// The folders of Copilot CLI, Qwen Code and Kimi Code.
var (
	copilotFolder = folder{variable: "COPILOT_HOME", name: ".copilot", kept: []string{"session-state/", "logs/"}}
	qwenFolder    = folder{
		variable: "QWEN_HOME", name: ".qwen", kept: []string{"projects/", "sessions/", "tmp/", "usage/"},
		scratch: []string{"extension-store"},
	}
	kimiFolder = folder{
		variable: "KIMI_CODE_HOME", name: ".kimi-code", index: "session_index.jsonl",
		kept: []string{"sessions/", "logs/", "cache/", "credentials/", "oauth/"},
	}
)

// The flags that leave a consult only the tools that read.
var (
	copilotConsult = []string{"--available-tools", "view", "grep", "glob"}
	qwenConsult    = []string{
		"--exclude-tools", "run_shell_command,edit,write_file,notebook_edit,agent,ask_user_question",
	}
)

// copilotVoice knows the CLI's own words by their start. Each comes whole, in one chunk.
func copilotVoice(chunk string) voice {
	switch {
	case strings.HasPrefix(chunk, "Error: "):
		return ofAnError
	case strings.HasPrefix(chunk, "Info: Request failed"):
		return ofARetry
	case strings.HasPrefix(chunk, "Info: "), strings.HasPrefix(chunk, "Warning: "):
		return ofANotice
	}
	return ofTheModel
}

// explainStatus reads the HTTP status where Copilot CLI or Qwen Code puts it, ahead of the service's own words.
func explainStatus(_ context.Context, in incident, failure *backend.Error) {
	said := cmp.Or(in.refusal.data.Get("details").Str, in.refusal.message)
	switch status := regexp.MustCompile(`(?:^|\(HTTP |Last error: )([45]\d\d)\b`).FindStringSubmatch(said); {
	case status == nil:
	case status[1] == "401" || status[1] == "402":
		failure.Class, failure.Hint = backend.LoggedOut, "check the agent's login or key, and its credit"
	case status[1] == "429":
		failure.Throttle()
	case status[1] >= "500":
		failure.Class = backend.Transient
	}
}

// copilotService is the owner's own provider, if there is one. The user lists the hosts of a GitHub plan.
func copilotService(req backend.Request) backend.Service {
	return backend.Service{URLs: backend.Values(req.Env, "COPILOT_PROVIDER_BASE_URL"), UsesKeyring: true}
}

// qwenAccess has the variables that its settings name, and OpenAI's key where the variables choose its model.
func qwenAccess(req backend.Request) backend.Access {
	settings := readConfig(filepath.Join(qwenFolder.path(req.Env), "settings.json"))
	names := append(backend.Named(settings.Raw, req.Env), "QWEN_*")
	if proc.AnySet(req.Env, "OPENAI_MODEL", "OPENAI_BASE_URL") {
		names = append(names, "OPENAI_API_KEY")
	}
	return backend.Access{Variables: names}
}
