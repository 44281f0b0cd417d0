package acp

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/catalog"
	"agent-team/internal/confine"
	"agent-team/internal/proc"
	"agent-team/internal/sanitize"
)

// Access implements backend.Stateful. An agent that is not known here gets what its command names.
func (b Backend) Access(req backend.Request) backend.Access {
	argv, err := b.command(req.Env)
	if err != nil {
		return backend.Access{}
	}
	if known := profileOf(argv).access; known != nil {
		return known(req)
	}
	command := backend.ReadCommand(argv, req.Env)
	a := command.Access(req.Env)
	for _, about := range catalog.Agents() {
		if command.Calls(about) {
			a = a.With(backend.AccessOf(about, req))
		}
	}
	return a
}

// openCodeAccess is OpenCode's stored logins, the keys of the providers that it uses, and what its configs name.
func openCodeAccess(req backend.Request) backend.Access {
	a := backend.AccessOf(catalog.OfProgram("opencode"), req)
	a.Variables = append(a.Variables, openCodeConfig)
	if req.Endpoint != nil {
		return a
	}
	model := req.Model
	var smallModel string
	reference := regexp.MustCompile(`\{(env|file):([^}]+)\}`)
	for _, config := range openCodeConfigs(req.Env) {
		model, smallModel = cmp.Or(model, config.Get("model").Str), cmp.Or(smallModel, config.Get("small_model").Str)
		for _, match := range reference.FindAllStringSubmatch(config.Raw, -1) {
			if match[1] == "env" {
				a.Variables = append(a.Variables, match[2])
			} else {
				a.Files = append(a.Files, confine.Locate(req.Env, match[2])...)
			}
		}
		for _, provider := range config.Get("provider").Map() {
			a.Variables = append(a.Variables, backend.Named(provider.Get("env").Raw, req.Env)...)
		}
	}
	models := []string{model, smallModel}
	if model == "" { // it then takes any provider whose key it finds
		models = strings.Fields("anthropic openai google xai openrouter groq mistral deepseek")
	}
	for _, name := range models {
		provider, _, _ := strings.Cut(name, "/")
		a = a.With(providerAccess(provider, req.Env))
	}
	return a
}

// openCodeConfigs lists the owner's configs, each of which overrides those after it.
func openCodeConfigs(env []string) []gjson.Result {
	inline, _ := inlineConfig(env) // one that is malformed is reported where it is used
	configs := []gjson.Result{gjson.ParseBytes(encode(inline))}
	for _, path := range confine.Locate(env, "$OPENCODE_CONFIG") {
		configs = append(configs, readConfig(path))
	}
	for _, folder := range confine.Locate(env, "$OPENCODE_CONFIG_DIR", "~/.config/opencode") {
		for _, name := range configFiles {
			configs = append(configs, readConfig(filepath.Join(folder, name)))
		}
	}
	return configs
}

// providerKeys are the variables of the providers that do not call theirs NAME_API_KEY.
var providerKeys = map[string][]string{
	"google":         {"GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY", "GEMINI_API_KEY"},
	"github-copilot": {"GITHUB_TOKEN"},
	"github-models":  {"GITHUB_TOKEN"},
	"gitlab":         {"GITLAB_TOKEN"},
	"huggingface":    {"HF_TOKEN"},
	"togetherai":     {"TOGETHER_API_KEY"},
	"moonshotai":     {"MOONSHOT_API_KEY"},
	"zai":            {"ZHIPU_API_KEY"},
	"alibaba":        {"DASHSCOPE_API_KEY"},
	"vercel":         {"AI_GATEWAY_API_KEY"},
}

func providerAccess(provider string, env []string) backend.Access {
	company, _, _ := strings.Cut(provider, "-")
	switch {
	case provider == "":
		return backend.Access{}
	case provider == "amazon-bedrock":
		return backend.AWS(env)
	case strings.HasPrefix(provider, "google-vertex"):
		return backend.GoogleCloud(env)
	case company == "azure":
		return backend.Azure(env)
	case providerKeys[provider] != nil:
		return backend.Access{Variables: providerKeys[provider]}
	}
	return backend.Access{Variables: append([]string{strings.ToUpper(company) + "_API_KEY"}, providerKeys[company]...)}
}

// openCodeTimeout limits a command, which otherwise has two minutes.
const openCodeTimeout = "OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS"

// openCodeShell returns the variables under which OpenCode's commands are behind the shield, have the time of a gate,
// and read no file of zsh's.
func openCodeShell(_ string, req backend.Request) ([]string, error) {
	variables := []string{backend.NoZshFiles}
	if !proc.AnySet(req.Env, openCodeTimeout) {
		variables = append(variables, openCodeTimeout+"="+strconv.FormatInt(req.CommandLimit().Milliseconds(), 10))
	}
	shell, err := backend.FindShell(req.Env, "SHELL")
	if err != nil || req.Shield.Dir() == "" {
		return variables, nil // without bash OpenCode has more shells to try
	}
	body := "SHELL=" + sanitize.ShellWord(cmp.Or(proc.Getenv(req.Env, "SHELL"), shell)) + "\n" + req.Shield.Exec(shell)
	standIn, err := backend.WriteScript(req.Shield.Dir(), filepath.Base(shell), body)
	return append(variables, "SHELL="+standIn), err
}
