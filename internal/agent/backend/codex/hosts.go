package codex

import (
	"regexp"
	"slices"

	"agent-team/internal/agent/backend"
)

// service is OpenAI's API, a ChatGPT plan's and the renewal of its login, and the owner's own providers.
func service(req backend.Request) backend.Service {
	config := readUser(req.Env).config
	usual := []string{"https://api.openai.com", "https://chatgpt.com", "https://auth.openai.com"}
	keyring := regexp.MustCompile(`(?m)^\s*cli_auth_credentials_store\s*=\s*["'](keyring|auto)`)
	return backend.Service{
		URLs:        slices.Concat(usual, backend.Values(req.Env, "OPENAI_BASE_URL"), backend.BaseURLs(config)),
		UsesKeyring: keyring.MatchString(config),
	}
}
