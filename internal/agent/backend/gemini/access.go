package gemini

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/catalog"
	"agent-team/internal/proc"
	"agent-team/internal/sanitize"
)

// access is the CLI's own login and keys, Google Cloud's where it uses those, and what its settings name.
func access(req backend.Request) backend.Access {
	a := backend.AccessOf(catalog.Named("gemini"), req)
	a.Variables = append(a.Variables, "GEMINI_API_KEY_AUTH_MECHANISM")
	a.Variables = append(a.Variables, backend.Named(userSetting(req.Env, "@this").Raw, req.Env)...)
	env := proc.Setenv(req.Env, ownersVariables(req.Env)...)
	for _, name := range dotenvFiles {
		file := filepath.Join(homeOf(env), name)
		values, _ := godotenv.Read(file) // most users have neither
		isSet := func(key string) bool { return values[key] != "" }
		if !slices.ContainsFunc(slices.Concat(accountVars, serviceVars), isSet) {
			continue
		}
		// The CLI loads the whole file, so the shield must know of all that is in it.
		a.Files, a.Loads = append(a.Files, file), slices.AppendSeq(a.Loads, maps.Keys(values))
		for key, value := range values {
			if !proc.AnySet(env, key) {
				env = proc.Setenv(env, key+"="+value)
			}
		}
	}
	method := userSetting(env, "security.auth.selectedType").Str
	usesCloud := proc.AnySet(env, "GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_GCA", "GEMINI_CLI_USE_COMPUTE_ADC")
	if usesCloud || method == "vertex-ai" || strings.Contains(method, "default-credentials") {
		a = a.With(backend.GoogleCloud(env))
	}
	return a
}

// shieldShell returns the variable under which the bash that the CLI finds on PATH is behind the shield. That is done
// only for the model's commands, which the CLI marks: its own launcher may be a script of bash too.
func shieldShell(req backend.Request) (env []string, err error) {
	shell, err := proc.Find("bash", "", req.Env)
	if err != nil || req.Shield.Dir() == "" {
		return nil, nil // without bash the CLI runs no command
	}
	path := proc.Getenv(req.Env, "PATH")
	body := `[ -n "$GEMINI_CLI" ] || exec ` + sanitize.ShellWord(shell) + ` "$@"` + "\n" +
		"PATH=" + sanitize.ShellWord(path) + "\n" + req.Shield.Exec(shell)
	_, err = backend.WriteScript(req.Shield.Dir(), "bash", body)
	return []string{"PATH=" + req.Shield.Dir() + ":" + path}, err
}

// ownersHosts is the empty list where the owner has closed the network of the CLI's sandbox, which has no list.
func ownersHosts(req backend.Request) (hosts []string, limited bool) {
	isClosed := func(key string) bool { return userSetting(req.Env, key).Raw == "false" }
	profile := proc.Getenv(req.Env, "SEATBELT_PROFILE")
	closed := isClosed("tools.sandbox.networkAccess") || isClosed("tools.sandboxNetworkAccess") ||
		strings.HasSuffix(profile, "-closed") || strings.HasSuffix(profile, "-proxied")
	return nil, closed && replacesSandbox(req)
}
