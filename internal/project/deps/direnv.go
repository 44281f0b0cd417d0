package deps

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/lazy"
	"agent-team/internal/proc"
	"agent-team/internal/store"
)

// direnvSettings are the names of direnv's file of settings. It reads the first that is there.
var direnvSettings = []string{"direnv.toml", "config.toml"}

func direnvConfigOf(env []string) string {
	configs := cmp.Or(proc.Getenv(env, "XDG_CONFIG_HOME"), filepath.Join(proc.Getenv(env, "HOME"), ".config"))
	return cmp.Or(proc.Getenv(env, "DIRENV_CONFIG"), filepath.Join(configs, "direnv"))
}

// writeDirenvConfig makes dir a folder of settings that has the owner's options and functions, and allows the files.
func writeDirenvConfig(dir, owners string, files []string) error {
	if err := store.MakeDir(dir); err != nil {
		return err
	}
	entries, _ := os.ReadDir(owners) // there need be none
	for _, entry := range entries {
		if slices.Contains(direnvSettings, entry.Name()) {
			continue
		}
		err := os.Symlink(filepath.Join(owners, entry.Name()), filepath.Join(dir, entry.Name()))
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	var settings []byte
	for _, name := range direnvSettings {
		if len(settings) == 0 {
			settings, _ = os.ReadFile(filepath.Join(owners, name)) // there need be none
		}
	}
	list, err := json.Marshal(files) // TOML reads a list of JSON strings as its own
	if err != nil {
		return err
	}
	text := fmt.Sprintf("%s\n[whitelist]\nexact = %s\n", globalTable(string(settings)), list)
	file := filepath.Join(dir, direnvSettings[0])
	if old, _ := os.ReadFile(file); string(old) == text {
		return nil
	}
	return store.Write(file, []byte(text))
}

var tableHeader = lazy.Regexp(`^\s*\[\s*(\w+)\s*\]`)

// globalTable returns the part of the settings that holds direnv's options.
func globalTable(settings string) string {
	var table strings.Builder
	inside := false
	for line := range strings.Lines(settings) {
		if header := tableHeader.FindStringSubmatch(line); header != nil {
			inside = header[1] == "global"
		}
		if inside {
			table.WriteString(line)
		}
	}
	return table.String()
}
