package gemini

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/joho/godotenv"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

const loginHint = "run gemini once to log in, or set GEMINI_API_KEY"

// accountVars choose the account. The CLI takes them even from a folder that it does not trust.
var accountVars = []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"}

// otherLogins are ways to reach a model that need neither a key nor a file.
var otherLogins = []string{
	"GOOGLE_GENAI_USE_GCA", "GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GEMINI_BASE_URL", "GEMINI_CLI_USE_COMPUTE_ADC", "CLOUD_SHELL",
	"GEMINI_CLI_HOME", "GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GEMINI_CLI_SYSTEM_DEFAULTS_PATH", // their files are elsewhere
}

// dotenvFiles are where the CLI looks for variables in a folder, in order.
var dotenvFiles = []string{".gemini/.env", ".env"}

// serviceVars choose where the code is sent.
var serviceVars = []string{"GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL", "GOOGLE_GENAI_USE_VERTEXAI"}

// ownersVariables returns the account and the service from the .env of the owner's checkout, which a worktree lacks.
// As in the CLI, a variable that is set already stays.
func ownersVariables(env []string) (pairs []string) {
	for _, name := range dotenvFiles {
		values, err := godotenv.Read(backend.OwnerOf(env).Settings(name))
		if err != nil {
			continue
		}
		for _, key := range slices.Concat(accountVars, serviceVars) {
			if values[key] != "" && !proc.AnySet(env, key) {
				pairs = append(pairs, key+"="+values[key])
			}
		}
		break // the CLI reads only the first
	}
	return pairs
}

// maskDotenv sets to nothing the variables that the project's .env would add, since the CLI has no switch
// for that file and does not replace a variable that is set. One of them could send the user's key to any server.
func maskDotenv(req backend.Request) (env []string) {
	home := backend.Ancestors(proc.Getenv(req.Env, "HOME"))[0]
	kept := accountVars
	if backend.OwnerOf(req.Env).Checkout != "" {
		kept = nil // the file is in the tree being judged
	}
	for _, folder := range backend.Ancestors(req.Dir) {
		for _, name := range dotenvFiles {
			path := filepath.Join(folder, name)
			info, err := os.Stat(path)
			if err != nil {
				continue
			}
			if folder == home || !info.Mode().IsRegular() {
				return nil
			}
			// Wider than the CLI's own syntax, so that nothing that it reads is missed.
			assignment := regexp.MustCompile(`(?:^|[^!-~])([\w.-]+)[^!-~]*[=:]`)
			text, _ := os.ReadFile(path) // what we cannot read, nor can the CLI
			for _, match := range assignment.FindAllSubmatch(text, -1) {
				if key := string(match[1]); proc.Getenv(req.Env, key) == "" && !slices.Contains(kept, key) {
					env = append(env, key+"=")
				}
			}
			return env // the CLI reads only the nearest
		}
	}
	return nil
}

// login fails only a machine on which the CLI was never set up. The CLI takes seconds to start,
// and has no command that reports a login, so it is not asked.
func login(_ string, env []string) error {
	env = proc.Setenv(env, ownersVariables(env)...)
	home := proc.Getenv(env, "HOME")
	places := []string{
		filepath.Join(home, ".gemini", "settings.json"), filepath.Join(home, ".gemini", ".env"), filepath.Join(home, ".env"),
	}
	places = append(places, systemFolders...)
	mayExist := func(path string) bool {
		_, err := os.Stat(path)
		return !os.IsNotExist(err)
	}
	if home == "" || proc.AnySet(env, slices.Concat(accountVars, otherLogins)...) || slices.ContainsFunc(places, mayExist) {
		return nil
	}
	return backend.Errorf(backend.LoggedOut, "gemini is not logged in").WithHint(loginHint)
}
