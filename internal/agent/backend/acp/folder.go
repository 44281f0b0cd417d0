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

// standIn fills dir with the links, and returns the variable that sends the agent there.
func (f folder) standIn(dir string, env []string) (variable string, err error) {
	names := map[string]bool{}
	for _, place := range f.state(env) { // the confinement makes those that are missing
		names[filepath.Base(place.Path)] = true
	}
	entries, _ := os.ReadDir(f.path(env)) // there is none before the first call
	for _, entry := range entries {
		names[entry.Name()] = true
	}
	for name := range names {
		if !strings.HasSuffix(name, ".lock") && !slices.Contains(f.scratch, name) {
			err = errors.Join(err, os.Symlink(filepath.Join(f.path(env), name), filepath.Join(dir, name)))
		}
	}
	return f.variable + "=" + dir, err
}
