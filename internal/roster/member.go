package roster

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/agent/catalog"
	"agent-team/internal/home"

	"github.com/google/shlex"
)

// Member is a model and the way to invoke it.
type Member struct {
	Name      string    `json:"name"`
	Provider  string    `json:"provider,omitzero"`
	Model     string    `json:"model,omitzero"`  // a name, or prose: see ModelArg
	Effort    string    `json:"effort,omitzero"` // in its CLI's own word; "" for the default
	Invoke    Invoke    `json:"invoke"`
	Endpoint  *Endpoint `json:"endpoint,omitzero"` // nil for the CLI's own service
	Strengths []string  `json:"strengths,omitzero"`
	Languages []string  `json:"languages,omitzero"` // it is preferred for files in these
	Budget    string    `json:"budget,omitzero"`
	Enabled   *bool     `json:"enabled,omitzero"`  // nil means enabled
	Writable  []string  `json:"writable,omitzero"` // nil when not listed, which differs from empty
	Network   Network   `json:"network,omitzero"`

	Pool        string `json:"pool,omitzero"`         // who shares a usage limit; "" for those on the same login
	MaxParallel int    `json:"max_parallel,omitzero"` // calls at once; 0 for no limit of its own
	Price       *Price `json:"price,omitzero"`        // nil when unknown
}

// Price is what a member's tokens cost, in dollars a million.
type Price struct {
	Input  float64  `json:"input"`
	Output float64  `json:"output"`
	Cached *float64 `json:"cached,omitzero"` // for input read from a cache; nil means as Input
}

// Invoke is how a member is reached: a built-in method, or commands of its own.
type Invoke struct {
	Method  string `json:"method,omitzero"`
	Consult string `json:"consult,omitzero"`
	Worker  string `json:"worker,omitzero"`

	Agent string             `json:"agent,omitzero"` // for acp-ask: the command that starts the agent
	TTY   bool               `json:"tty,omitzero"`   // run the commands on a pseudo-terminal
	Env   map[string]*string `json:"env,omitzero"`   // variables to set; nil removes one
}

// The methods that involve a host session.
const (
	CurrentSession = "current-session"
	AgentTool      = "agent-tool"
)

// The values of Member.Backend that name no agent CLI.
const (
	SessionBackend  = "session"
	ExternalBackend = "external"
)

// subagentBackend reaches an AgentTool member when there is no host session.
const subagentBackend = "claude"

// methods lists, sorted, the methods that need no command of the member's own.
func methods() []string {
	list := []string{CurrentSession, AgentTool}
	for _, about := range catalog.All() {
		list = append(list, about.Method())
	}
	slices.Sort(list)
	return list
}

// IsEnabled reports whether the roster lets the member take calls.
func (m Member) IsEnabled() bool { return m.Enabled == nil || *m.Enabled }

// External reports whether the member has commands of its own, whatever its method is called.
func (m Member) External() bool { return m.Invoke.Consult != "" || m.Invoke.Worker != "" }

// Confinable reports whether it is known what the member must write, which an external one says by listing writable.
func (m Member) Confinable() bool { return !m.External() || m.Writable != nil }

// Excludes says why the rules keep the member out of every run, or "" when they do not.
func (r Rules) Excludes(m Member) string {
	if r.Confine == ConfineRequire && !m.Confinable() {
		return "lists no writable, so it cannot be confined as rules.confine requires"
	}
	return ""
}

// Backend is the name of a built-in backend, such as "claude", or ExternalBackend or SessionBackend.
func (m Member) Backend() string {
	switch {
	case m.External():
		return ExternalBackend
	case m.Invoke.Method == CurrentSession:
		return SessionBackend
	}
	return m.builtin().Name
}

// builtin is zero for a member that no built-in backend reaches. An external member's method is only a label.
func (m Member) builtin() catalog.About {
	if m.Subagent() {
		return catalog.Named(subagentBackend)
	}
	for _, about := range catalog.All() {
		if about.Method() == m.Invoke.Method && !m.External() {
			return about
		}
	}
	return catalog.About{}
}

// ModelArg is the model to pass to a CLI. It is "" when the field holds prose,
// which is anything of more than one word.
func (m Member) ModelArg() string {
	if words := strings.Fields(m.Model); len(words) == 1 {
		return words[0]
	}
	return ""
}

// Commands splits an external member's commands into words; one that it lacks is nil.
// Quotes and backslashes group as in a shell and a word's leading ~ becomes
// userHome. Nothing else expands, and placeholders such as <dir> stay.
func (m Member) Commands(userHome string) (consult, worker []string, err error) {
	consult, err = split(m.Invoke.Consult, userHome)
	if err != nil {
		return nil, nil, fmt.Errorf("read the consult command of %q: %w", m.Name, err)
	}
	worker, err = split(m.Invoke.Worker, userHome)
	if err != nil {
		return nil, nil, fmt.Errorf("read the worker command of %q: %w", m.Name, err)
	}
	return consult, worker, nil
}

func split(command, userHome string) ([]string, error) {
	if command == "" {
		return nil, nil
	}
	words, err := shlex.Split(command)
	if err != nil {
		return nil, errors.New("a quote is not closed, or a backslash ends the command")
	}
	if len(words) == 0 || words[0] == "" {
		return nil, errors.New("it names no program")
	}
	for i, word := range words {
		words[i] = home.Expand(word, userHome)
	}
	return words, nil
}

func (m Member) isSession() bool { return m.Backend() == SessionBackend }

// vendor is the provider in lower case, or "" when it is unknown.
func (m Member) vendor() string {
	named := strings.ToLower(strings.TrimSpace(m.Provider))
	if m.Endpoint != nil {
		return named // the CLI only carries the calls
	}
	return cmp.Or(named, m.builtin().Provider)
}

// Subagent reports whether a host session, when there is one, does the member's work.
func (m Member) Subagent() bool { return m.Invoke.Method == AgentTool && !m.External() }
