package acp

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/confine"
	"agent-team/internal/proc"
)

// folder is where an agent keeps its settings, which can name commands to run, beside files that it must replace.
// The right to replace those would cover the settings, so a confined call gets a stand-in: a folder of links.
type folder struct {
	variable string   // moves it
	name     string   // in the user's home otherwise
	kept     []string // its conversations and login, as confine.StateIn takes them
	index    string   // optional; a file that it adds to, and that must outlast the call
	scratch  []string // what it writes and can do without, and so is not linked
}

func (f folder) path(env []string) string {
	return cmp.Or(proc.Getenv(env, f.variable), filepath.Join(proc.Getenv(env, "HOME"), f.name))
}

func (f folder) state(env []string) []confine.Place {
	places := confine.StateIn(f.path(env), f.kept...)
	if f.index != "" {
		places = append(places, confine.Place{Path: filepath.Join(f.path(env), f.index), Make: true, File: true})
	}
	return places
}

// standInPrefix starts the name of a stand-in.
const standInPrefix = "agent-team-call-"

// makeStandIn prefers a place inside the folder, which is hidden, since the agent may save a copy of its login there.
// A caller that is confined itself cannot write there.
func (f folder) makeStandIn(env []string) (string, error) {
	if os.MkdirAll(f.path(env), 0o700) == nil {
		if dir, err := os.MkdirTemp(f.path(env), standInPrefix); err == nil {
			return dir, nil
		}
	}
	return os.MkdirTemp("", standInPrefix)
}

// standIn makes a folder of links. One that was made is returned beside an error too.
// makesState says that the call's own confinement will make what is missing of the state.
func (f folder) standIn(env []string, makesState bool) (dir string, err error) {
	dir, err = f.makeStandIn(env)
	if err != nil {
		return "", err
	}
	names := map[string]bool{}
	if makesState {
		for _, place := range f.state(env) {
			names[filepath.Base(place.Path)] = true
		}
	}
	entries, _ := os.ReadDir(f.path(env)) // there is none before the first call
	for _, entry := range entries {
		names[entry.Name()] = true
	}
	for name := range names {
		isTemporary := strings.HasSuffix(name, ".lock") || strings.HasPrefix(name, standInPrefix)
		if !isTemporary && !slices.Contains(f.scratch, name) {
			err = errors.Join(err, os.Symlink(filepath.Join(f.path(env), name), filepath.Join(dir, name)))
		}
	}
	return dir, err
}
