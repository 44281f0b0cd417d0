package acp

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/catalog"
	"agent-team/internal/proc"
	"agent-team/internal/project/guidance"
	"agent-team/internal/sanitize"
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
	case strings.HasPrefix(chunk, "Info: Request failed"), strings.HasPrefix(chunk, "Info: Response was interrupted"):
		return ofARetry
	case strings.HasPrefix(chunk, "Info: "), strings.HasPrefix(chunk, "Warning: "):
		return ofANotice
	}
	return ofTheModel
}

// explainStatus reads the HTTP status where Copilot CLI or Qwen Code puts it, ahead of the service's own words.
func explainStatus(_ context.Context, in incident, failure *backend.Error) {
	said := cmp.Or(in.refusal.data.Get("details").Str, in.refusal.message)
	if match := regexp.MustCompile(`(?:^|\(HTTP |Last error: )([45]\d\d)\b`).FindStringSubmatch(said); match != nil {
		status, _ := strconv.Atoi(match[1])
		classByStatus(failure, status)
	}
}

// classByStatus classes a failure by the HTTP status with which the model's service answered.
func classByStatus(failure *backend.Error, status int) {
	switch {
	case status == 401 || status == 402:
		failure.Class, failure.Hint = backend.LoggedOut, "check the agent's login or key, and its credit"
	case status == 429:
		failure.Throttle()
	case status >= 500:
		failure.Class = backend.Transient
	}
}

// copilotService is the owner's own provider, if there is one. The user lists the hosts of a GitHub plan.
func copilotService(req backend.Request) backend.Service {
	return backend.Service{URLs: backend.Values(req.Env, "COPILOT_PROVIDER_BASE_URL"), UsesKeyring: true}
}

// accessOf has the login of the agent with this program, and the variables that are named after it.
func accessOf(program string) func(backend.Request) backend.Access {
	return func(req backend.Request) backend.Access {
		a := backend.Access{Variables: []string{strings.ToUpper(program) + "_*"}}
		for _, about := range catalog.Agents() {
			if about.Program() == program {
				a = a.With(backend.AccessOf(about, req))
			}
		}
		// A skill can have scripts for the agent's commands to run.
		for _, login := range a.Files {
			a.Conversations = append(a.Conversations, filepath.Join(login, "skills"))
		}
		return a
	}
}

// qwenAccess adds the variables that its settings name, and OpenAI's key where the variables choose its model.
func qwenAccess(req backend.Request) backend.Access {
	names := backend.Named(qwenSettings(req.Env).Raw, req.Env)
	if proc.AnySet(req.Env, "OPENAI_MODEL", "OPENAI_BASE_URL") {
		names = append(names, "OPENAI_API_KEY")
	}
	a := accessOf("qwen")(req).With(backend.Access{Variables: names})
	a.Loads = qwenLoads(req.Env)
	return a
}

// qwenLoads names the variables that the CLI sets from the owner's files, where its login puts a key.
func qwenLoads(env []string) (names []string) {
	for name := range qwenSettings(env).Get("env").Map() {
		names = append(names, name)
	}
	dotenv, _ := os.ReadFile(filepath.Join(qwenFolder.path(env), ".env")) // there need be none
	for _, match := range regexp.MustCompile(`(?m)^\s*(?:export\s+)?(\w+)\s*=`).FindAllSubmatch(dotenv, -1) {
		names = append(names, string(match[1]))
	}
	return names
}

func qwenSettings(env []string) gjson.Result {
	return readConfig(filepath.Join(qwenFolder.path(env), "settings.json"))
}

// qwenSources adds the instruction files that the owner has told the CLI to read in place of its own.
func qwenSources(env []string) guidance.Sources {
	sources := guidance.OfQwen
	for _, name := range qwenSettings(env).Get("context.fileName").Array() {
		if guidance.IsInstruction(name.Str) {
			sources = sources.With(guidance.Sources{Names: []string{name.Str}})
		}
	}
	return sources
}

// shieldBash is for an agent that runs "bash -c" by a path that cannot be changed. Bash first reads the script that
// BASH_ENV names, which starts the command again behind the shield. A launcher that is a script of bash has no -c.
func shieldBash(_ string, req backend.Request) ([]string, error) {
	if req.Shield.Dir() == "" {
		return nil, nil
	}
	body := `[ -n "$BASH_EXECUTION_STRING" ] || return 0` + "\n" +
		"BASH_ENV=" + sanitize.ShellWord(proc.Getenv(req.Env, "BASH_ENV")) + "\n" +
		`set -- "$BASH" -c "$BASH_EXECUTION_STRING" "$0" "$@"` + "\n" + req.Shield.Exec()
	script, err := backend.WriteScript(req.Shield.Dir(), "env.sh", body)
	// A first-level bash whose input is a socket, as Node's pipes are, reads ~/.bashrc in place of that script.
	return []string{"BASH_ENV=" + script, "SHLVL=2"}, err
}
