package backend

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"agent-team/internal/confine"
	"agent-team/internal/proc"
	"agent-team/internal/sanitize"
)

// Shield keeps a model's commands from what only its CLI needs. It is zero where no secrets are kept.
type Shield struct {
	Sight     confine.Sight // what the commands may read and write
	Variables []string      // those that the commands do not get
	Files     []string      // the CLI's own, which its tools must be told not to read

	dir    string   // holds the scripts; "" until the shield is raised
	prefix []string // the words that confine a command to Sight
}

// newShield takes the request as it is before the agent is given its access.
func newShield(req Request, a Access) Shield {
	policy := *req.Policy().Show(req.Dir, proc.Getenv(req.Env, "TMPDIR"))
	writes := policy.InnerWrites(req.Env)
	policy.State = nil
	policy.Keys = slices.Concat(policy.Keys, a.Limits.Variables)
	hidden, shown := a.Limits.ofCommands(req.Env, policy.Checkout)
	s := Shield{Sight: policy.Hide(hidden...).Show(shown...).Sight(req.Env)}
	s.Sight.Writes = writes

	// The CLI may set a key itself, from its settings.
	env := slices.Clone(req.Env)
	isName := regexp.MustCompile(`^[A-Za-z_]\w*$`).MatchString
	for _, name := range slices.Concat(a.Variables, a.Loads, policy.Keys) {
		env = append(env, name+"=set")
	}
	s.Variables = slices.DeleteFunc(policy.Withheld(env), func(name string) bool { return !isName(name) })

	secrets := policy.Sight(req.Env)
	agents := policy.Pass(a.Variables...).Reveal(a.Files...).Sight(req.Env)
	s.Files = slices.DeleteFunc(secrets.Hidden, func(path string) bool { return slices.Contains(agents.Hidden, path) })
	return s
}

// RaiseShield readies the shield of a worker. The function that removes its scripts is returned beside an error too.
func (r Request) RaiseShield() (raised Request, remove func(), err error) {
	if r.Confine == nil || !r.Confine.KeepsSecrets || r.Mode != Worker {
		return r, func() {}, nil
	}
	dir, err := makeShieldDir(r.Confine.Private)
	if err != nil {
		return r, func() {}, err
	}
	r.Shield.dir, r.Confine = dir, r.Confine.Reveal(dir)
	if private := r.Confine.Private; private != "" { // a sight lists only what exists, and this may be made later
		r.Shield.Sight.Hidden = append(r.Shield.Sight.Hidden, KeysDir(Ancestors(private)[0]))
	}
	if r.Confine.Enforced() {
		r.Shield.prefix, err = r.Shield.Sight.Inner()
	}
	if len(r.Shield.prefix) > 0 {
		r.Confine = r.Confine.Reveal(r.Shield.prefix[0])
	}
	return r, func() { _ = os.RemoveAll(dir) }, err
}

// makeShieldDir prefers a place in which one command cannot rewrite a script for the next.
// A caller that is confined itself has none.
func makeShieldDir(private string) (string, error) {
	if private != "" && os.MkdirAll(private, 0o700) == nil {
		if dir, err := os.MkdirTemp(private, "shell-"); err == nil {
			return dir, nil
		}
	}
	return os.MkdirTemp("", "team-")
}

// Dir is the folder for the call's scripts, or "" when the shield is not raised.
func (s Shield) Dir() string { return s.dir }

// Exec returns the last lines of a script: those that run the words behind the shield, with the script's arguments.
func (s Shield) Exec(words ...string) string {
	var script strings.Builder
	if len(s.Variables) > 0 {
		script.WriteString("unset " + strings.Join(s.Variables, " ") + "\n")
	}
	script.WriteString("exec")
	for _, word := range slices.Concat(s.prefix, words) {
		script.WriteString(" " + sanitize.ShellWord(word))
	}
	return script.String() + ` "$@"` + "\n"
}

// WriteScript writes a shell script that can be run at once, and returns its path.
func WriteScript(dir, name, body string) (string, error) {
	// A process that is forked meanwhile would hold the script open, and it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	path := filepath.Join(dir, name)
	return path, os.WriteFile(path, []byte("#!/bin/sh\n"+body), 0o700)
}

// FindShell returns the shell that the first of the variables names if that is bash or zsh, or else bash.
func FindShell(env []string, variables ...string) (string, error) {
	var chosen string
	for _, name := range variables {
		chosen = cmp.Or(chosen, proc.Getenv(env, name))
	}
	if name := filepath.Base(chosen); name != "bash" && name != "zsh" {
		chosen = "bash"
	}
	return proc.Find(chosen, "", env)
}
