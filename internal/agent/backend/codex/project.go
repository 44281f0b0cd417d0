package codex

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/agent/backend"
)

// instruct puts the owner's instructions before the prompt when the directory has others or lacks them,
// and reports whether it did. Codex must then load none of the project's.
func instruct(req backend.Request) (backend.Request, bool) {
	override, usual := req.Instructions(false, "AGENTS.override.md"), req.Instructions(false, "AGENTS.md")
	if override.Altered+override.Missing+usual.Altered+usual.Missing == "" {
		return req, false
	}
	return req.WithInstructions(cmp.Or(override.Owners, usual.Owners)), true
}

// distrust returns the settings that keep Codex from loading a .codex folder of the project, whose MCP
// commands it would start outside the sandbox. That costs AGENTS.md, so it is done only where there
// is such a folder, and the model is then told which files to read, if point is set.
func distrust(dir string, u user, point bool) []string {
	folders := backend.Ancestors(dir)
	hasSettings := func(folder string) bool {
		path := filepath.Join(folder, ".codex")
		return exists(path) && path != resolved(u.folder)
	}
	if !slices.ContainsFunc(folders, hasSettings) {
		return nil
	}
	// Trust may have been given to any folder above, and under either spelling of a link.
	if !slices.Contains(folders, dir) {
		folders = append(folders, dir)
	}
	settings := []string{"projects=" + table(folders, `{trust_level="untrusted"}`)}
	if files := instructions(dir); len(files) > 0 && point {
		settings = append(settings, "developer_instructions="+quote("Before anything else, read the project's instructions: "+strings.Join(files, ", ")))
	}
	return settings
}

// instructions lists the AGENTS.md files from the repository's root down to dir.
func instructions(dir string) (files []string) {
	folders := backend.Ancestors(dir)
	root := slices.IndexFunc(folders, func(folder string) bool { return exists(filepath.Join(folder, ".git")) })
	for _, folder := range slices.Backward(folders[:max(root, 0)+1]) {
		if path := filepath.Join(folder, "AGENTS.md"); exists(path) {
			files = append(files, path)
		}
	}
	return files
}

// table is the inline TOML table that has the same value under every key. Codex merges it into the user's.
func table(keys []string, value string) string {
	var entries []string
	for _, key := range keys {
		entries = append(entries, quote(key)+"="+value)
	}
	return "{" + strings.Join(entries, ",") + "}"
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
