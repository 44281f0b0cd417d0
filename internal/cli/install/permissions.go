package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"agent-team/internal/agent/backend/claude"
	"agent-team/internal/store"
)

// Permissions are entries for the "permissions" object of Claude Code's settings.
type Permissions struct {
	Allow       []string `json:"allow,omitempty"`
	Directories []string `json:"additionalDirectories,omitempty"`

	Unsandboxed []string `json:"-"` // for sandbox.excludedCommands, which is beside that object
}

// Unsandboxed is the entry that lets team run outside Claude Code's sandbox.
const Unsandboxed = "team *"

// Sandboxed reports whether a session in dir would run team inside that sandbox.
func (p Places) Sandboxed(env []string, dir string) bool {
	on, excluded := claude.Sandbox(env, dir)
	return on && !slices.Contains(excluded, Unsandboxed) && !slices.Contains(excluded, "team:*")
}

// Empty reports whether there are no entries.
func (p Permissions) Empty() bool { return len(p.Allow)+len(p.Directories) == 0 }

// Settings is the user's Claude Code settings file.
func (p Places) Settings() string { return filepath.Join(p.Claude, "settings.json") }

// needed is what a hosted run must be allowed.
// The commands are read from the skill, so that the two lists cannot differ.
func (p Places) needed() (Permissions, error) {
	skill, err := p.skillFiles()
	frontmatter, _, _ := strings.Cut(skill["SKILL.md"], "\n---")
	_, tools, _ := strings.Cut(frontmatter, "\nallowed-tools:")
	commands := regexp.MustCompile(`Bash\(team [a-z][^)]*\)`).FindAllString(tools, -1)
	return Permissions{
		Allow:       slices.Concat([]string{"Skill(team)"}, commands, []string{"Edit(" + p.statePattern() + ")"}),
		Directories: []string{p.State, p.Home.Runs()},
	}, err
}

// Lacking returns the entries that the settings do not have yet. It changes nothing.
func (p Places) Lacking() (Permissions, error) {
	settings, err := p.readSettings()
	if err != nil {
		return Permissions{}, err
	}
	lacking, err := p.needed()
	lists := map[string]*[]string{"allow": &lacking.Allow, "additionalDirectories": &lacking.Directories}
	for key, list := range lists {
		for _, have := range gjson.GetBytes(settings, "permissions."+key).Array() {
			*list = slices.DeleteFunc(*list, func(entry string) bool { return entry == have.Str })
		}
	}
	return lacking, err
}

// Grant adds the entries to the settings, where all else keeps its value and its order.
// If there was a file, backup is its copy.
func (p Places) Grant(add Permissions) (backup string, err error) {
	before, err := p.readSettings()
	if err != nil {
		return "", err
	}
	after, err := add.into(before)
	if err != nil {
		return "", fmt.Errorf("add to %s: %w", p.Settings(), err)
	}
	// Claude Code passes over an additional directory that does not exist when it starts.
	for _, dir := range append([]string{p.Claude}, add.Directories...) {
		if err := store.MakeDir(dir); err != nil {
			return "", err
		}
	}
	path := p.Settings()
	if exists(path) {
		path, err = filepath.EvalSymlinks(path) // a link into the user's dotfiles stays one
		if err != nil {
			return "", err
		}
		backup, err = p.backupPath("claude-settings.json")
		if err != nil {
			return "", err
		}
		if err := store.Write(backup, before); err != nil {
			return "", err
		}
	}
	return backup, renameio.WriteFile(path, after, 0o600, renameio.WithTempDir(filepath.Dir(path)))
}

// readSettings refuses a file that entries could not be added to without guessing.
func (p Places) readSettings() ([]byte, error) {
	data, err := os.ReadFile(p.Settings())
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(data)) == 0 {
		return []byte("{}\n"), nil
	}
	if err == nil {
		err = json.Unmarshal(data, new(struct {
			Permissions Permissions
			Sandbox     struct{ ExcludedCommands []string }
		}))
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", p.Settings(), err)
	}
	return data, nil
}

// into returns settings with the entries appended, indented as Claude Code writes the file.
func (p Permissions) into(settings []byte) ([]byte, error) {
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value any    `json:"value"`
	}
	var operations []operation
	made := map[string]bool{}
	appendTo := func(object, key string, entries []string) {
		if len(entries) == 0 {
			return
		}
		if !gjson.GetBytes(settings, object).IsObject() && !made[object] {
			operations, made[object] = append(operations, operation{"add", "/" + object, struct{}{}}), true
		}
		list := "/" + object + "/" + key
		if !gjson.GetBytes(settings, object+"."+key).IsArray() {
			operations = append(operations, operation{"add", list, []string{}})
		}
		for _, entry := range entries {
			operations = append(operations, operation{"add", list + "/-", entry})
		}
	}
	appendTo("permissions", "allow", p.Allow)
	appendTo("permissions", "additionalDirectories", p.Directories)
	appendTo("sandbox", "excludedCommands", p.Unsandboxed)

	patch, _ := json.Marshal(operations) // strings and empty containers always encode
	document, err := hujson.Parse(settings)
	if err != nil {
		return nil, err
	}
	if err := document.Patch(patch); err != nil {
		return nil, err
	}
	document.Minimize()
	var text bytes.Buffer
	err = json.Indent(&text, document.Pack(), "", "  ")
	return append(text.Bytes(), '\n'), err
}
