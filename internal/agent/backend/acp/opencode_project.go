package acp

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/tailscale/hujson"

	"agent-team/internal/agent/backend"
	"agent-team/internal/project/guidance"
)

// instructionFiles lists the project's instructions for a consult: in a run, the owner's.
func instructionFiles(req backend.Request) ([]string, error) {
	kept := backend.OwnerOf(req.Env).Instructions()
	if kept == "" {
		return agentsFiles(req.Dir), nil
	}
	// OpenCode loads those of a folder below as the model reads there, whatever it is told.
	if altered := req.Instructions(false, guidance.Nested(req.Dir, "AGENTS.md", "CLAUDE.md")...).Altered; altered != "" {
		return nil, backend.CannotJudge("opencode", altered)
	}
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		if _, err := os.Stat(filepath.Join(kept, name)); err == nil {
			return []string{filepath.Join(kept, name)}, nil
		}
	}
	return []string{}, nil
}

// agentsFiles lists the AGENTS.md files that OpenCode leaves out along with the project's config:
// those from the repository's root down to dir, or dir's alone outside one. A link could lead anywhere, and is skipped.
func agentsFiles(dir string) []string {
	files, own := []string{}, 0
	for folder := dir; ; folder = filepath.Dir(folder) {
		path := filepath.Join(folder, "AGENTS.md")
		// In a config, OpenCode fills in what stands in braces.
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && !strings.Contains(path, "{") {
			files = append([]string{path}, files...)
		}
		if folder == dir {
			own = len(files)
		}
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			return files
		}
		if folder == filepath.Dir(folder) {
			return files[len(files)-own:]
		}
	}
}

// projectPlugin returns a path in or above dir from which OpenCode may load a plugin, or "".
// It runs those at its start even when told to leave out the project's config, or all plugins.
// What lies directly in the user's home is the user's own.
func projectPlugin(dir, home string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil && resolved != dir {
		if path := projectPlugin(resolved, home); path != "" {
			return path
		}
	}
	for folder := dir; ; folder = filepath.Dir(folder) {
		if path := pluginIn(folder); path != "" && folder != filepath.Clean(home) {
			return path
		}
		if folder == filepath.Dir(folder) {
			return ""
		}
	}
}

func pluginIn(folder string) string {
	for _, name := range []string{".opencode/plugin", ".opencode/plugins"} {
		if entries, _ := os.ReadDir(filepath.Join(folder, name)); len(entries) > 0 {
			return filepath.Join(folder, name)
		}
	}
	for _, name := range []string{"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"} {
		if path := filepath.Join(folder, name); mayNamePlugin(path) {
			return path
		}
	}
	return ""
}

// mayNamePlugin is true of a config that cannot be read too, since OpenCode may make more of it than we do.
func mayNamePlugin(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
	}
	if !info.Mode().IsRegular() {
		return true
	}
	var config map[string]json.RawMessage
	text, err := os.ReadFile(path)
	if err == nil {
		text, err = hujson.Standardize(append(text, '\n'))
	}
	if err != nil || json.Unmarshal(text, &config) != nil {
		return true
	}
	for key, value := range config {
		if (key == "plugin" || key == "plugins") && string(value) != "[]" {
			return true
		}
	}
	return false
}
