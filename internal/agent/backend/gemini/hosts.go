package gemini

import (
	"cmp"
	"path/filepath"

	"github.com/joho/godotenv"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

// service is the Gemini API, that of a Google login and its renewal, Vertex, and the gateway that the owner has chosen.
func service(req backend.Request) backend.Service {
	env := proc.Setenv(req.Env, ownersVariables(req.Env)...)
	own, _ := godotenv.Read(filepath.Join(homeOf(env), ".gemini", ".env")) // most owners have none
	value := func(name string) string { return cmp.Or(proc.Getenv(env, name), own[name]) }
	return backend.Service{URLs: append(backend.VertexURLs(value("GOOGLE_CLOUD_LOCATION")),
		"https://generativelanguage.googleapis.com", "https://cloudcode-pa.googleapis.com", "https://www.googleapis.com",
		value("GOOGLE_GEMINI_BASE_URL"), value("GOOGLE_VERTEX_BASE_URL"), value("CODE_ASSIST_ENDPOINT"),
	)}
}
