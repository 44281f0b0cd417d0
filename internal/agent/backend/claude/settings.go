package claude

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

// settings is what we need to know of Claude Code's settings files, merged as the CLI merges them.
// What an organisation sends from its console or by device management is in no such file.
type settings struct {
	env      map[string]setting // the CLI sets these over its own environment
	commands map[string]setting // by their keys in credentialCommands
	model    setting
	sandbox  setting   // "true" when the CLI's own is on
	spared   []setting // the commands that run outside it
	limits   sandboxLimits
	allow    []setting
	deny     []setting
	ask      []setting
	excluded []setting // patterns of the instruction files that are not loaded
}

// sandboxLimits are the lists of the CLI's own sandbox.
type sandboxLimits struct {
	denyRead, allowRead           []setting
	variables                     []setting // those that its commands do not get
	allowedDomains, deniedDomains []setting
}

// setting is a value and the file that gave it.
type setting struct {
	value string
	file  settingsFile
}

type settingsFile struct {
	path  string
	scope scope
	root  string // what a rule's path starts from when it has one leading slash
}

type scope int

const (
	userScope scope = iota
	projectScope
	managedScope // an administrator's, which no flag overrides
)

const keyHelper = "apiKeyHelper"

// credentialCommands are the settings that name a command which the CLI runs for a credential.
var credentialCommands = []string{keyHelper, "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh"}

// settingsFiles lists the files for a CLI started with env, each of which overrides those before it.
// The project is the owner's checkout where env names one, else that of dir. With neither there is none.
func settingsFiles(env []string, dir string) []settingsFile {
	files := []settingsFile{{filepath.Join(configDir(env), "settings.json"), userScope, configDir(env)}}
	owner, home := backend.OwnerOf(env), proc.Getenv(env, "HOME")
	for _, name := range []string{".claude/settings.json", ".claude/settings.local.json"} {
		if owner.Checkout != "" {
			files = append(files, settingsFile{owner.Settings(name), projectScope, owner.Checkout})
		} else if dir != "" {
			for _, folder := range []string{backend.RepositoryRoot(dir, home), dir} {
				if path := filepath.Join(folder, name); path != files[0].path && path != files[len(files)-1].path {
					files = append(files, settingsFile{path, projectScope, folder})
				}
			}
		}
	}
	parts, _ := filepath.Glob(filepath.Join(managedDir, "managed-settings.d", "*.json")) // only a bad pattern fails
	for _, path := range append([]string{filepath.Join(managedDir, "managed-settings.json")}, parts...) {
		files = append(files, settingsFile{path, managedScope, managedDir})
	}
	return files
}

func readSettings(files []settingsFile) settings {
	s := settings{env: map[string]setting{}, commands: map[string]setting{}}
	for _, file := range files {
		content := readJSON(file.path)
		list := func(key string) (values []setting) {
			for _, value := range content.Get(key).Array() {
				values = append(values, setting{value.String(), file})
			}
			return values
		}
		for name, value := range content.Get("env").Map() {
			s.env[name] = setting{value.String(), file}
		}
		for _, key := range credentialCommands {
			s.commands[key] = last(s.commands[key], list(key))
		}
		s.model, s.sandbox = last(s.model, list("model")), last(s.sandbox, list("sandbox.enabled"))
		s.spared = append(s.spared, list("sandbox.excludedCommands")...)
		s.limits.denyRead = append(s.limits.denyRead, list("sandbox.filesystem.denyRead")...)
		s.limits.denyRead = append(s.limits.denyRead, list("sandbox.credentials.files.#.path")...)
		s.limits.allowRead = append(s.limits.allowRead, list("sandbox.filesystem.allowRead")...)
		s.limits.variables = append(s.limits.variables, list("sandbox.credentials.envVars.#.name")...)
		s.limits.allowedDomains = append(s.limits.allowedDomains, list("sandbox.network.allowedDomains")...)
		s.limits.deniedDomains = append(s.limits.deniedDomains, list("sandbox.network.deniedDomains")...)
		s.allow = append(s.allow, list("permissions.allow")...)
		s.deny = append(s.deny, list("permissions.deny")...)
		s.ask = append(s.ask, list("permissions.ask")...)
		s.excluded = append(s.excluded, list("claudeMdExcludes")...)
	}
	return s
}

func last(earlier setting, later []setting) setting {
	if len(later) == 0 {
		return earlier
	}
	return later[len(later)-1]
}

// Sandbox reports whether a session that is started with env in dir has the CLI's own sandbox on, and which commands it spares.
func Sandbox(env []string, dir string) (on bool, excluded []string) {
	s := readSettings(settingsFiles(env, dir))
	for _, command := range s.spared {
		excluded = append(excluded, command.value)
	}
	return s.sandbox.value == "true", excluded
}

// readJSON finds nothing in a file that is missing or malformed, which the CLI also passes over.
func readJSON(path string) gjson.Result {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return gjson.Result{}
	}
	data, _ := os.ReadFile(path)
	if data = bytes.TrimPrefix(data, []byte("\uFEFF")); !gjson.ValidBytes(data) {
		return gjson.Result{}
	}
	return gjson.ParseBytes(data)
}

// configDir holds the user's settings, login and conversations.
func configDir(env []string) string {
	return cmp.Or(proc.Getenv(env, "CLAUDE_CONFIG_DIR"), filepath.Join(proc.Getenv(env, "HOME"), ".claude"))
}

// answers is the file in which the CLI keeps what the user has answered it.
func answers(env []string) gjson.Result {
	return readJSON(filepath.Join(cmp.Or(proc.Getenv(env, "CLAUDE_CONFIG_DIR"), proc.Getenv(env, "HOME")), ".claude.json"))
}

// managedDir holds what an administrator has set for every user of the machine.
var managedDir = func() string {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support/ClaudeCode"
	}
	return "/etc/claude-code"
}()
