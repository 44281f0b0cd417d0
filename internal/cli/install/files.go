package install

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	agentteam "agent-team"
	"agent-team/internal/store"
)

const (
	// defaultState is the state folder as the skill's source names it.
	defaultState = "~/agent-team-state"

	// stampFile lies in each copy. It tells an unedited copy of any version from everything else.
	stampFile = ".agent-team.json"
)

type stamp struct {
	Version int    `json:"version"`
	Digest  string `json:"sha256"`
}

// files is the text of a skill, by path within its folder.
type files map[string]string

// skillFiles is the embedded skill, naming this machine's state folder.
func (p Places) skillFiles() (files, error) {
	source, err := fs.Sub(agentteam.Skills, "skills/team")
	if err != nil {
		return nil, err
	}
	skill, err := readFiles(source)
	local := strings.NewReplacer(defaultState+"/**", p.statePattern(), defaultState, p.State)
	for name, text := range skill {
		skill[name] = local.Replace(text)
	}
	return skill, err
}

func readFiles(dir fs.FS) (files, error) {
	found := files{}
	return found, fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		// The Finder leaves its file in any folder that is looked at, which is no edit.
		if err != nil || entry.IsDir() || name == stampFile || entry.Name() == ".DS_Store" {
			return err
		}
		if !entry.Type().IsRegular() {
			return fmt.Errorf("%s is not a regular file", name)
		}
		data, err := fs.ReadFile(dir, name)
		found[name] = string(data)
		return err
	})
}

func (f files) digest() string {
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(f)) {
		fmt.Fprintf(sum, "%q %q\n", name, f[name])
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func (f files) write(dir string) error {
	for name, text := range f {
		if err := store.Write(filepath.Join(dir, name), []byte(text)); err != nil {
			return err
		}
	}
	return store.WriteJSON(filepath.Join(dir, stampFile), stamp{Version: 1, Digest: f.digest()})
}

// compare says how the folder dir stands to f.
func (f files) compare(dir fs.FS) Condition {
	var was stamp
	if data, err := fs.ReadFile(dir, stampFile); err != nil || json.Unmarshal(data, &was) != nil {
		return Foreign
	}
	switch now, err := readFiles(dir); {
	case err != nil || now.digest() != was.Digest:
		return Edited
	case was.Digest != f.digest():
		return Outdated
	default:
		return Current
	}
}
