package codex

import (
	"slices"

	"agent-team/internal/agent/backend"
)

// service is OpenAI's API, a ChatGPT plan's and the renewal of its login, and the owner's own providers.
func service(req backend.Request) backend.Service {
	user := readUser(req.Env)
	usual := []string{"https://api.openai.com", "https://chatgpt.com", "https://auth.openai.com"}
	return backend.Service{
		URLs:        slices.Concat(usual, backend.Values(req.Env, "OPENAI_BASE_URL"), backend.BaseURLs(user.config)),
		UsesKeyring: user.usesKeyring(),
	}
}
