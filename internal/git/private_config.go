package git

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

const hooksPathKey = "core.hookspath"

// notCopied are the settings that describe the user's own folders, or would leave a process watching ours.
var notCopied = []string{
	hooksPathKey, "core.bare", "core.worktree", "core.fsmonitor",
	"extensions.refstorage", "extensions.worktreeconfig",
}

// copySettings writes the configuration of the private repository in gitDir. It is a copy and not
// an include, because an included key cannot be unset, and pre-commit refuses any core.hooksPath.
func (w *Worktree) copySettings(ctx context.Context, gitDir string) error {
	fields, err := w.files.git.list(ctx, "config", "--list", "--show-scope", "-z")
	if err != nil {
		return err
	}
	var settings []string
	for pair := range slices.Chunk(fields, 2) {
		scope, setting := pair[0], pair[1]
		key, _, _ := strings.Cut(setting, "\n")
		section, _, _ := strings.Cut(key, ".")
		switch {
		case key == hooksPathKey && (scope == "global" || scope == "system"): // these can only be overridden
			settings = append(settings, hooksPathKey+"\n"+filepath.Join(gitDir, "hooks"))
		case section == "include" || section == "includeif": // git has listed what they bring
		case scope == "local" && !slices.Contains(notCopied, key):
			settings = append(settings, setting)
		}
	}
	settings = append(settings, "core.bare\nfalse", "core.worktree\n"+w.Dir, "gc.auto\n0", "maintenance.auto\nfalse")
	return writeLine(gitDir, "config", configText(settings))
}

var configEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// configText turns settings, as `git config --list -z` prints them, into the text of a file.
// A key that is repeated keeps its values in order.
func configText(settings []string) string {
	var lines []string
	var current string
	for _, setting := range settings {
		key, value, hasValue := strings.Cut(setting, "\n")
		dot := strings.LastIndexByte(key, '.')
		if dot < 0 {
			continue // it stood before any section, where nothing reads it
		}
		header := "[" + key[:dot] + "]"
		section, subsection, nested := strings.Cut(key[:dot], ".")
		if nested {
			header = fmt.Sprintf(`[%s "%s"]`, section, configEscapes.Replace(subsection))
		}
		if header != current {
			lines = append(lines, header)
			current = header
		}
		line := "\t" + key[dot+1:]
		if hasValue {
			line += " = " + configValue(value)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// configValue quotes only where it must, since some tools read the file without git and keep the quotes.
func configValue(value string) string {
	escaped := configEscapes.Replace(value)
	if strings.ContainsAny(value, "#;\t\r") || strings.TrimSpace(value) != value {
		return `"` + escaped + `"`
	}
	return escaped
}
