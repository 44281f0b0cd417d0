package confine

import (
	"os"
	"strings"

	"agent-team/internal/proc"
)

// setting is a key in one of the user's own files, whose value moves a tool's cache.
// A project's files are not read for this, since a member can write them.
type setting struct{ file, key string }

// firstSetting returns the value of the first of settings that the user has made, or "".
func firstSetting(env []string, settings []setting) string {
	for _, s := range settings {
		file := expand(followXDG(env, s.file), proc.Getenv(env, "HOME"))
		if value := readSetting(file, s.key); value != "" {
			return os.Expand(value, func(name string) string { return proc.Getenv(env, name) })
		}
	}
	return ""
}

// readSetting returns the value on the first line of file that sets key, or "".
// It reads "key=value" and "key: value", with or without quotes, which covers a path in INI, TOML, YAML and JSON.
func readSetting(file, key string) string {
	for line := range strings.Lines(readSmall(file)) {
		end := strings.IndexAny(line, "=:")
		if end < 0 || strings.Trim(line[:end], "\" \t") != key {
			continue
		}
		value, _, _ := strings.Cut(line[end+1:], " #")
		return strings.Trim(value, "\"', \t\r\n")
	}
	return ""
}

// followXDG moves a path in one of the user's base folders to where the XDG variables put that folder.
func followXDG(env []string, path string) string {
	variables := map[string]string{"~/.config/": "XDG_CONFIG_HOME", "~/.local/share/": "XDG_DATA_HOME"}
	for folder, variable := range variables {
		rest, inside := strings.CutPrefix(path, folder)
		if moved := proc.Getenv(env, variable); inside && moved != "" {
			return moved + "/" + rest
		}
	}
	return path
}
