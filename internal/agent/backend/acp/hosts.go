package acp

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

// Service implements backend.Served. An agent that is not known here reaches only what the user lists.
func (b Backend) Service(req backend.Request) backend.Service {
	argv, err := b.command(req.Env)
	if err != nil || profileOf(argv).service == nil {
		return backend.Service{}
	}
	return profileOf(argv).service(req)
}

// providerURLs are the services of OpenCode's best known providers. Any other needs a baseURL, or a place on the list.
var providerURLs = map[string][]string{
	"anthropic":      {"https://api.anthropic.com"},
	"openai":         {"https://api.openai.com", "https://chatgpt.com", "https://auth.openai.com"},
	"google":         {"https://generativelanguage.googleapis.com"},
	"xai":            {"https://api.x.ai"},
	"openrouter":     {"https://openrouter.ai"},
	"deepseek":       {"https://api.deepseek.com"},
	"mistral":        {"https://api.mistral.ai"},
	"groq":           {"https://api.groq.com"},
	"github-copilot": {"https://api.githubcopilot.com"},
	"opencode":       {"https://opencode.ai"},
}

// openCodeService is the list of models, the providers that the owner's configs define, and that of the model.
func openCodeService(req backend.Request) backend.Service {
	inline, _ := inlineConfig(req.Env) // the call itself is refused for a bad one
	configs := []gjson.Result{gjson.ParseBytes(encode(inline)), readConfig(proc.Getenv(req.Env, "OPENCODE_CONFIG"))}
	user := cmp.Or(proc.Getenv(req.Env, "XDG_CONFIG_HOME"), filepath.Join(proc.Getenv(req.Env, "HOME"), ".config"))
	for _, name := range configFiles {
		owners := backend.OwnerOf(req.Env).Settings(name)
		configs = append(configs, readConfig(owners), readConfig(filepath.Join(user, "opencode", name)))
	}
	variable := regexp.MustCompile(`\{env:\w+\}`)
	value := func(reference string) string { return proc.Getenv(req.Env, reference[len("{env:"):len(reference)-1]) }
	urls, model := []string{"https://models.opencode.ai"}, req.Model
	for _, config := range configs {
		model = cmp.Or(model, config.Get("model").Str)
		for _, provider := range config.Get("provider").Map() {
			urls = append(urls, variable.ReplaceAllStringFunc(provider.Get("options.baseURL").Str, value))
		}
	}
	provider, _, _ := strings.Cut(model, "/")
	return backend.Service{URLs: append(urls, providerURLs[provider]...)}
}
