package channel

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"agent-team/internal/agent/backend"
	"agent-team/internal/home"
	"agent-team/internal/store"
)

// version is the format of state files and transcript lines. The shell script that came before wrote none.
const version = 1

// scriptBackend is the only backend that the shell script had.
const scriptBackend = "claude"

// State is what a channel remembers.
type State struct {
	Version  int          `json:"version"`
	Channel  string       `json:"channel"`
	Backend  string       `json:"backend"`
	Agent    string       `json:"agent,omitempty"` // of a backend.Generic
	Session  string       `json:"sessionId"`
	LastUsed string       `json:"lastUsed"`
	Dir      string       `json:"cwd"`
	Mode     backend.Mode `json:"mode"`
	Model    string       `json:"model"`

	Total *backend.Usage `json:"usageTotal,omitempty"` // for a CLI that reports only running totals

	file map[string]json.RawMessage // as read, so that keys of other programs survive a save
}

// DefaultName is the channel that a backend's wrapper uses when none is named.
func DefaultName(backendName string) string {
	if backendName == scriptBackend {
		return "default"
	}
	return backendName + "-default"
}

// CheckName refuses a name that would not be a plain file name.
func CheckName(name string) error {
	const maxLength = 200
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-+@:", r)
	}
	if name == "" || len(name) > maxLength || name[0] == '.' || name[0] == '-' || strings.ContainsFunc(name, odd) {
		return backend.Errorf(backend.Refused, "%q is not a channel name", name).
			WithHint("use up to %d letters, digits and ._-+@: and start with neither . nor -", maxLength)
	}
	return nil
}

func statePath(h home.Dir, name string) string { return filepath.Join(h.Channels(), name+".json") }

// Load returns a channel's state. That of a channel that was never used has only its name.
func Load(h home.Dir, name string) (State, error) {
	blank := State{Channel: name}
	if err := CheckName(name); err != nil {
		return blank, err
	}
	path := statePath(h, name)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return blank, nil
	} else if err != nil {
		return blank, backend.Errorf(backend.Failed, "read channel %q: %v", name, err)
	}
	state := State{Backend: scriptBackend}
	err = errors.Join(json.Unmarshal(data, &state), json.Unmarshal(data, &state.file))
	if state.Version > version {
		return blank, backend.Errorf(backend.Failed, "%s has format %d, and this program reads up to %d", path, state.Version, version).
			WithHint("upgrade agent-team, or use another channel")
	}
	if err != nil {
		return blank, damaged{backend.Errorf(backend.Failed, "%s is not a channel's state", path).WithHint("start the channel afresh with --new")}
	}
	state.Channel = name
	if state.Mode == "work" { // as the flag is spelt
		state.Mode = backend.Worker
	}
	return state, nil
}

// damaged is the failure to read a state file that a new conversation may replace.
type damaged struct{ error }

func (d damaged) Unwrap() error { return d.error }

func (s State) save(h home.Dir) error {
	s.Version = version
	known, err := json.Marshal(s)
	if err != nil {
		return err
	}
	delete(s.file, "usageTotal")                           // or it would outlive its conversation
	if err := json.Unmarshal(known, &s.file); err != nil { // adds to the keys that are there
		return err
	}
	return store.WriteJSON(statePath(h, s.Channel), s.file)
}

// List returns every channel that can be read, by name, and an error for those that cannot.
func List(h home.Dir) ([]State, error) {
	entries, err := os.ReadDir(h.Channels())
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	states := []State{}
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".json"); ok && CheckName(name) == nil {
			state, problem := Load(h, name)
			if err = errors.Join(err, problem); problem == nil {
				states = append(states, state)
			}
		}
	}
	return states, err
}
