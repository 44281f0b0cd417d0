// Package catalog reads what each built-in backend says of itself, in the about.json beside its code.
//
// It links no backend, so the roster can know them all and stay data, and a wrapper can know them all and hold one.
package catalog

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"

	agentteam "agent-team"
)

// About is one backend's about.json. Every key is optional.
type About struct {
	Name string `json:"-"` // that of its folder or, for one of Others, of its program

	// Provider and Company are empty where they depend on how the agent is set up.
	Provider string `json:"provider"` // for rules.independence
	Company  string `json:"company"`  // who gets the user's code

	// Agent is set by a backend that drives whichever agent a member names: the command of the one that was tested.
	Agent   string `json:"agent"`
	Tested  string `json:"tested"`  // the version of Program that testdata/agents pins
	Oldest  string `json:"oldest"`  // the oldest version that works; an older one is refused before any call
	Package string `json:"package"` // its name on npm

	API string `json:"api"` // what it can speak to a member's endpoint

	// Aliases has, for each short name that the CLI takes for a model, globs for the models that it may stand for.
	Aliases map[string][]string `json:"aliases"`

	Efforts []string `json:"efforts"` // the values of a member's effort that it knows; none where it has no such setting

	Images bool `json:"images"` // its model can look at an image file in its directory, in a consult too

	// Each is kept from gates, from scripts and from the members on other CLIs.
	Keys          []string `json:"keys"`          // the variables that may hold its key
	Logins        []Path   `json:"logins"`        // the files that may hold its login or a key, its settings among them
	Conversations []Path   `json:"conversations"` // where it records what was said
	Settings      []string `json:"settings"`      // its files in a project that may hold a key, where git ignores them

	Skills           string   `json:"skills"`            // where the CLI looks for them, in a project and in the user's home
	SessionVariables []string `json:"session_variables"` // what a session of the CLI sets for its own commands

	// Others are more agents that the backend drives, of which only the command and the secrets are known.
	Others []About `json:"others"`
	Also   string  `json:"also"` // another command that starts one of those
}

// Method is the backend's name in a roster, and that of its wrapper.
func (a About) Method() string { return a.Name + "-ask" }

// Program is the CLI that the backend was tested with.
func (a About) Program() string {
	program, _, _ := strings.Cut(a.Agent, " ")
	return cmp.Or(program, a.Name)
}

// All lists the backends by name. Callers share the list.
func All() []About { return all() }

var all = sync.OnceValue(func() (list []About) {
	files, _ := fs.Glob(agentteam.Backends, "internal/agent/backend/*/about.json") // only a bad pattern fails
	for _, file := range files {
		about := About{Name: path.Base(path.Dir(file))}
		text, _ := agentteam.Backends.Open(file) // it was just listed
		decoder := json.NewDecoder(text)
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&about); err != nil {
			panic(fmt.Errorf("%s: %w", file, err)) // no binary that passed a test has such a file
		}
		for i, other := range about.Others {
			about.Others[i].Name = other.Program()
		}
		list = append(list, about)
	}
	return list
})

// Agents lists every CLI whose secrets are known: the backends' own, and their Others.
func Agents() (agents []About) {
	for _, about := range All() {
		agents = append(append(agents, about), about.Others...)
	}
	return agents
}

// Named returns the backend of that name, or the zero About.
func Named(name string) About {
	for _, about := range All() {
		if about.Name == name {
			return about
		}
	}
	return About{}
}

// OfProgram returns what is known of the CLI whose command has that name, which is nothing for a stranger.
func OfProgram(program string) About {
	for _, about := range All() {
		if about.Program() == program {
			return about
		}
	}
	return About{}
}
