package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"github.com/tidwall/gjson"

	"agent-team/internal/proc"
)

// Settings is what we need to know of Claude Code's settings files, merged as the CLI merges them.
// What an organisation sends from its console or by device management is in no such file.
type Settings struct {
	Env          []string // "KEY=value"; the CLI sets these over its own environment
	APIKeyHelper string
}

// ReadSettings returns the settings of a CLI started with env in the folder project, or in no project when that is "".
func ReadSettings(env []string, project string) Settings {
	files := []string{filepath.Join(configDir(env), "settings.json")}
	if project != "" {
		files = append(files, projectFiles(project)...)
	}
	return mergeSettings(append(files, managedFiles()...))
}

// Over returns env as the CLI has it once it has read the settings.
func (s Settings) Over(env []string) []string { return proc.Setenv(env, s.Env...) }

// mergeSettings reads files, each of which overrides those before it.
func mergeSettings(files []string) (s Settings) {
	for _, path := range files {
		file := readJSON(path)
		file.Get("env").ForEach(func(name, value gjson.Result) bool {
			s.Env = proc.Setenv(s.Env, name.Str+"="+value.String())
			return true
		})
		s.APIKeyHelper = cmp.Or(file.Get("apiKeyHelper").Str, s.APIKeyHelper)
	}
	return s
}

// readJSON finds nothing in a file that is missing or malformed, which the CLI also passes over.
func readJSON(path string) gjson.Result {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return gjson.Result{}
	}
	data, _ := os.ReadFile(path)
	if !gjson.ValidBytes(data) {
		return gjson.Result{}
	}
	return gjson.ParseBytes(data)
}

// configDir holds the user's settings, login and conversations.
func configDir(env []string) string {
	return cmp.Or(proc.Getenv(env, "CLAUDE_CONFIG_DIR"), filepath.Join(proc.Getenv(env, "HOME"), ".claude"))
}

func projectFiles(project string) []string {
	dir := filepath.Join(project, ".claude")
	return []string{filepath.Join(dir, "settings.json"), filepath.Join(dir, "settings.local.json")}
}

// managedDir holds what an administrator has set for every user of the machine.
func managedDir() string {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support/ClaudeCode"
	}
	return "/etc/claude-code"
}

func managedFiles() []string {
	parts, _ := filepath.Glob(filepath.Join(managedDir(), "managed-settings.d", "*.json"))
	return append([]string{filepath.Join(managedDir(), "managed-settings.json")}, parts...)
}
