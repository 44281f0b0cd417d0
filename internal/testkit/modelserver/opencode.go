package modelserver

// OpenCodeEnv is what points OpenCode at this server, with a dummy key. The first model costs
// a dollar for each million tokens, and the second has no price. No request asks for a title.
func (s *Server) OpenCodeEnv() []string {
	const limit = `"limit":{"context":1000000,"output":1000}` // without it no cost is reported
	return []string{
		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1",
		"npm_config_offline=true", // or it tries to fetch its plugin library
		`OPENCODE_CONFIG_CONTENT={"model":"mock/mock-1","enabled_providers":["mock"],"agent":{"title":{"disable":true}},` +
			`"provider":{"mock":{"npm":"@ai-sdk/openai-compatible","options":{"baseURL":"` + s.URL + `/v1","apiKey":"dummy"},` +
			`"models":{"mock-1":{"reasoning":true,"cost":{"input":1,"output":1},` + limit + `},"mock-2":{` + limit + `}}}}}`,
	}
}
