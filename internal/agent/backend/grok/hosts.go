package grok

import (
	"slices"

	"agent-team/internal/agent/backend"
)

// Service is xAI's API, that of a login and its renewal, and the servers that the owner has chosen.
func Service(req backend.Request) backend.Service {
	h := homeOf(req.Env)
	return backend.Service{URLs: slices.Concat(
		[]string{"https://api.x.ai", "https://cli-chat-proxy.grok.com", "https://auth.x.ai"},
		backend.Values(req.Env, "GROK_MODELS_BASE_URL", "GROK_CLI_CHAT_PROXY_BASE_URL"),
		backend.BaseURLs(h.read("config.toml")), backend.BaseURLs(h.read("managed_config.toml")),
	)}
}
