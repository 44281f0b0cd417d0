package claude

import (
	"cmp"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

// service is Anthropic's API and the renewal of its login, and the gateway or the cloud that the owner has chosen.
func service(req backend.Request) backend.Service {
	settings := readSettings(settingsFiles(req.Env, "")) // with no directory, since a worker can write the files there
	value := func(name string) string { return cmp.Or(settings.env[name].value, proc.Getenv(req.Env, name)) }
	urls := []string{
		cmp.Or(value(baseURL), "https://api.anthropic.com"), "https://platform.claude.com",
		value("ANTHROPIC_BEDROCK_BASE_URL"), value("ANTHROPIC_VERTEX_BASE_URL"), value("ANTHROPIC_FOUNDRY_BASE_URL"),
	}
	if value("CLAUDE_CODE_USE_BEDROCK") != "" {
		region := cmp.Or(value("AWS_REGION"), value("AWS_DEFAULT_REGION"), "us-east-1")
		for _, name := range []string{"bedrock-runtime", "bedrock", "sts", "oidc", "portal.sso"} {
			urls = append(urls, "https://"+name+"."+region+".amazonaws.com")
		}
	}
	if value("CLAUDE_CODE_USE_VERTEX") != "" {
		urls = append(urls, backend.VertexURLs(cmp.Or(value("CLOUD_ML_REGION"), "us-east5"))...)
	}
	if resource := value("ANTHROPIC_FOUNDRY_RESOURCE"); resource != "" {
		urls = append(urls, "https://"+resource+".services.ai.azure.com", "https://login.microsoftonline.com")
	}
	return backend.Service{URLs: urls}
}
