package gemini

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
	"agent-team/internal/project/guidance"
)

// sandboxVariable overrides the setting that has the CLI start itself again in a container or under sandbox-exec.
const sandboxVariable = "GEMINI_SANDBOX"

// settingsFiles are the user's, and those in which an administrator may keep settings on Linux and macOS.
func settingsFiles(env []string) []string {
	files := backend.Values(env, "GEMINI_CLI_SYSTEM_SETTINGS_PATH", "GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
	for _, folder := range systemFolders {
		files = append(files, filepath.Join(folder, "settings.json"), filepath.Join(folder, "system-defaults.json"))
	}
	return append(files, userSettings(env))
}

var systemFolders = []string{"/etc/gemini-cli", "/Library/Application Support/GeminiCli"}

func userSettings(env []string) string { return filepath.Join(homeOf(env), ".gemini", "settings.json") }

func userSetting(env []string, key string) gjson.Result { return settingIn(userSettings(env), key) }

// settingIn is missing when the file is, or is malformed, which the CLI reports.
func settingIn(file, key string) gjson.Result {
	text, _ := os.ReadFile(file)
	text, _ = hujson.Standardize(text)
	return gjson.GetBytes(text, key)
}

// replacesSandbox reports whether the owner has the CLI's sandbox on, and the call turns it off.
func replacesSandbox(req backend.Request) bool {
	setting := userSetting(req.Env, "tools.sandbox")
	if setting.IsObject() {
		setting = setting.Get("enabled")
	}
	sandbox := cmp.Or(proc.Getenv(req.Env, sandboxVariable), setting.String())
	return req.Confined() && !slices.Contains([]string{"", "0", "false"}, sandbox)
}

func notes(req backend.Request) []backend.Note {
	if !replacesSandbox(req) {
		return nil
	}
	const change = "it can read more than your project; a network that you closed stays closed"
	return []backend.Note{backend.SandboxOff("gemini", change)}
}

// instructionsOf looks in the folders below too, whose files the CLI loads as the model reads there.
// It has no switch for any of them.
func instructionsOf(req backend.Request) backend.Instructions {
	if backend.OwnerOf(req.Env).Instructions() == "" {
		return backend.Instructions{}
	}
	names := []string{"GEMINI.md"}
	for _, name := range userSetting(req.Env, "context.fileName").Array() {
		if guidance.IsInstruction(name.Str) && !slices.Contains(names, name.Str) {
			names = append(names, name.Str)
		}
	}
	return req.Instructions(true, append(names, guidance.Nested(req.Dir, names...)...)...)
}
