package acp

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

// config is OpenCode's inline config, which overrides its files. A value that we leave alone keeps the order of its keys.
type config map[string]json.RawMessage

var configFiles = []string{"opencode.json", "opencode.jsonc"}

func inlineConfig(env []string) (c config, err error) {
	text, err := hujson.Standardize([]byte(cmp.Or(strings.TrimSpace(proc.Getenv(env, openCodeConfig)), "{}") + "\n"))
	if err != nil || json.Unmarshal(text, &c) != nil || c == nil || c["agent"] != nil && !gjson.ParseBytes(c["agent"]).IsObject() {
		// The parser's message could quote a key.
		return nil, backend.Errorf(backend.Refused, "%s is not an OpenCode config in JSON", openCodeConfig).WithHint("correct or unset it")
	}
	return c, nil
}

func (c config) variable() string { return openCodeConfig + "=" + string(encode(c)) }

// put sets one entry of the object under key.
func (c config) put(key, name string, value json.RawMessage) {
	entries := config{}
	for name, entry := range gjson.ParseBytes(c[key]).Map() {
		entries[name] = json.RawMessage(entry.Raw)
	}
	entries[name] = value
	c[key] = encode(entries)
}

// readConfig finds nothing in a file that is missing or malformed.
func readConfig(path string) gjson.Result {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return gjson.Result{}
	}
	text, _ := os.ReadFile(path)
	text, _ = hujson.Standardize(append(text, '\n'))
	return gjson.ParseBytes(text)
}

// connectOpenCode returns the request with its service in the inline config: the member's endpoint, or else what
// the owner's checkout chooses, which a consult does not load and a worktree may lack.
func connectOpenCode(req backend.Request) (backend.Request, error) {
	owner := backend.OwnerOf(req.Env)
	if req.Endpoint == nil && owner.Checkout == "" {
		return req, nil
	}
	c, err := inlineConfig(req.Env)
	if err != nil {
		return req, err
	}
	if req.Endpoint != nil {
		req.Model = c.useEndpoint(req.Endpoint.URL, req.Model)
		req.Env = proc.Setenv(req.Env, backend.EndpointKey+"="+req.Endpoint.Key(req.Env))
	} else {
		for _, name := range slices.Backward(configFiles) {
			c.takeService(readConfig(owner.Settings(name)), owner.Checkout)
		}
	}
	req.Env = proc.Setenv(req.Env, c.variable())
	return req, nil
}

// useEndpoint makes the server the only provider, and returns OpenCode's name for the model.
func (c config) useEndpoint(url, model string) string {
	const provider = "agent-team"
	c.put("provider", provider, encode(object{
		"npm":     "@ai-sdk/openai-compatible",
		"options": object{"baseURL": url, "apiKey": "{env:" + backend.EndpointKey + "}"},
		"models":  object{model: object{}},
	}))
	c.put("agent", "title", encode(object{"disable": true})) // it costs a request, and nobody reads it
	model = provider + "/" + model
	c["enabled_providers"], c["model"], c["small_model"] = encode([]string{provider}), encode(model), encode(model)
	return model
}

// takeService adds what a project's config says of providers and models, where c does not say otherwise.
func (c config) takeService(project gjson.Result, root string) {
	relativeFile := regexp.MustCompile(`\{file:([^/~])`)
	fromRoot := "{file:" + strings.ReplaceAll(strings.Trim(string(encode(root)), `"`), "$", "$$") + "/$1"
	value := func(v gjson.Result) json.RawMessage { return []byte(relativeFile.ReplaceAllString(v.Raw, fromRoot)) }
	for _, key := range []string{"model", "small_model", "enabled_providers", "disabled_providers"} {
		if v := project.Get(key); v.Exists() && c[key] == nil {
			c[key] = value(v)
		}
	}
	inline := gjson.ParseBytes(c["provider"]).Map()
	for name, provider := range project.Get("provider").Map() {
		if !inline[name].Exists() {
			c.put("provider", name, value(provider))
		}
	}
}

// readRules lets a consult read all but what OpenCode's defaults, the user or the project's owner keep from a model.
func readRules(req backend.Request) string {
	rules := []string{`"*":"allow"`, `"*.env":"deny"`, `"*.env.*":"deny"`, `"*.env.example":"allow"`}
	home := proc.Getenv(req.Env, "HOME")
	user := filepath.Join(cmp.Or(proc.Getenv(req.Env, "XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "opencode")
	owner := backend.OwnerOf(req.Env)
	owner.Checkout = cmp.Or(owner.Checkout, backend.RepositoryRoot(req.Dir, home))
	for _, name := range configFiles {
		for _, path := range []string{filepath.Join(user, name), owner.Settings(name)} {
			readConfig(path).Get("permission.read").ForEach(func(pattern, action gjson.Result) bool {
				if pattern.Str != "" && pattern.Str != "*" && action.Str != "allow" {
					rules = append(rules, pattern.Raw+`:"deny"`)
				}
				return true
			})
		}
	}
	return "{" + strings.Join(rules, ",") + "}"
}
