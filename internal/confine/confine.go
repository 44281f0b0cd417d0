// Package confine has the operating system limit where a command may write, and keeps the owner's secrets from it.
//
// It can also limit the hosts that a command reaches. Signals, localhost and all sockets but those of key agents stay
// as they were, so that Docker and databases keep working. Linux does it with Landlock and seccomp, and macOS with
// sandbox-exec. A command that must be confined and cannot be is never started.
package confine

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agent-team/internal/proc"
)

// marker is set in the environment of a confined command.
const marker = "AGENT_TEAM_CONFINED"

// Policy says where a command may write, besides a temporary folder of its own and the usual caches, and what it
// may know of the owner's. It is a proc.Guard. Its paths are absolute, or start with ~.
type Policy struct {
	Writable  []string // granted whatever they hold, since somebody asked for each by name
	State     []Place  // an agent CLI's own files
	Protected []string // what no grant but Writable may hold

	// KeepsSecrets withholds the variables that are secrets, and hides the usual credentials.
	KeepsSecrets bool
	Hidden       []string // hidden besides those
	Readable     []string // not hidden, with all that is in them
	Own          []string // folders that it needs, and that may lie in a hidden one
	PassEnv      []string // names or globs of variables that are not withheld
	Checkout     string   // optional; the owner's, whose package settings may name a registry's token

	Logins  []string // the agent CLIs' files, which are hidden as the usual credentials are; they may hold variables
	Keys    []string // variables that are withheld whatever they are called
	Private string   // optional; a folder of ours that no command can write

	Network     *Network  // nil is open
	Refused     *Refusals // optional
	UsesKeyring bool      // an agent CLI keeps its login there, so the session bus is not refused

	// Unenforced gives the command its temporary folder and its variables, and the system limits only its connections.
	Unenforced bool

	passing func(name string) bool // see passes; set once a command is being prepared
}

// Place is a file or a folder that a command may need.
type Place struct {
	Path string
	Make bool // create it when it is missing, which a confined command could not do
	File bool // what Make creates is an empty file, and not a folder

	ReadOnly bool // it only has to exist
	CLIOnly  bool // see OnlyForCLI
}

// StateIn names a CLI's own files under root. A name that ends in / is a folder, and is made when it is missing.
func StateIn(root string, names ...string) []Place {
	places := make([]Place, len(names))
	for i, name := range names {
		places[i] = Place{Path: filepath.Join(root, name), Make: strings.HasSuffix(name, "/")}
	}
	return places
}

// OnlyForCLI marks places that a CLI must write and its model's commands must not, because they hold its login, or
// what the owner's own sessions obey. A login that a command could rename or link would no longer be hidden.
func OnlyForCLI(places []Place) []Place {
	for i := range places {
		places[i].CLIOnly = true
	}
	return places
}

// Available reports why commands cannot be confined here, or nil.
var Available = sync.OnceValue(probe)

// Inside reports whether the process with this environment is itself confined.
func Inside(env []string) bool { return proc.Getenv(env, marker) != "" && restricted() }

// Enforced reports whether there is a policy, and it limits the command.
func (p *Policy) Enforced() bool { return p != nil && !p.Unenforced }

// Allow returns a copy of the policy under which paths are writable too.
func (p Policy) Allow(paths ...string) *Policy {
	p.Writable = slices.Concat(p.Writable, paths)
	return &p
}

// Protect returns a copy of the policy whose default grants stay clear of paths too.
func (p Policy) Protect(paths ...string) *Policy {
	p.Protected = slices.Concat(p.Protected, paths)
	return &p
}

// Hide returns a copy of the policy under which paths cannot be read either.
func (p Policy) Hide(paths ...string) *Policy {
	p.Hidden = slices.Concat(p.Hidden, paths)
	return &p
}

// Show returns a copy of the policy under which these folders can be read, though they lie in a hidden one.
func (p Policy) Show(dirs ...string) *Policy {
	p.Own = slices.Concat(p.Own, dirs)
	return &p
}

// WithState returns a copy of the policy that grants an agent CLI's files too.
func (p Policy) WithState(places ...Place) *Policy {
	p.State = slices.Concat(p.State, places)
	return &p
}

// Prepare implements proc.Guard.
func (p Policy) Prepare(c *proc.Command) (release func(), err error) {
	temp, err := makeTemp(c.Env)
	if err != nil {
		return nil, fmt.Errorf("make a temporary folder: %w", err)
	}
	c.Env = proc.Setenv(c.Env, "TMPDIR="+temp)
	p.passing = p.passes(c.Env)
	if !p.Unenforced {
		err = p.limit(c, temp)
	}
	var closeGate func()
	if err == nil {
		closeGate, err = p.limitConnections(c)
	}
	c.Env = proc.Unsetenv(c.Env, p.Withheld(c.Env)...)
	if err != nil {
		removeTemp(temp)
		return nil, fmt.Errorf("confine %s: %w", c.Argv[0], err)
	}
	return func() {
		closeGate()
		if c.Ruleset != nil {
			_ = c.Ruleset.Close()
		}
		removeTemp(temp)
	}, nil
}

// limit has the system enforce the policy on the command.
func (p Policy) limit(c *proc.Command, temp string) error {
	if err := Available(); err != nil {
		return err
	}
	c.Env = proc.Setenv(ToolEnv(c.Env, c.Dir), marker+"=1")
	grants := p.Allow(temp).Grants(c.Env)
	sight := p.Show(c.Dir).sight(c.Env, grants)
	docker, err := dockerWithoutLogins(c.Env, sight, temp)
	if err != nil {
		return err
	}
	c.Env = proc.Setenv(c.Env, docker...)
	return enforce(c, grants, sight)
}

// makeTemp keeps the name short, because a Unix socket's whole path must fit in about 100 bytes.
func makeTemp(env []string) (string, error) {
	parent := proc.Getenv(env, "TMPDIR")
	if info, err := os.Stat(parent); err != nil || !info.IsDir() || !filepath.IsAbs(parent) {
		parent = "/tmp"
	}
	return os.MkdirTemp(resolve(parent), "team")
}

// removeTemp also removes folders that were left read-only, as Go's module cache is.
func removeTemp(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir) // what still stays is the system's to clear, like any temporary file
}
