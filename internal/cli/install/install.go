// Package install puts the team skill where agent CLIs read it, and adds the rules that it needs to Claude
// Code's settings.
//
// It works from the embedded skill, so it needs neither a checkout nor Go. Whatever
// of the user's it replaces is first kept in the home's backups/.
package install

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agent-team/internal/home"
	"agent-team/internal/proc"
	"agent-team/internal/store"
)

// Places are the folders of this machine that installing writes to or names. All are absolute.
type Places struct {
	Home   home.Dir
	State  string // where runs keep their worktrees, briefs and reply files
	Claude string // Claude Code's configuration
	Agents string // what the other agent CLIs share
}

// Locate finds the places of the user whose environment is env.
func Locate(h home.Dir, state string, env []string) (Places, error) {
	user := proc.Getenv(env, "HOME")
	if !filepath.IsAbs(user) {
		return Places{}, fmt.Errorf("HOME is %q, which is not an absolute path", user)
	}
	p := Places{Home: h, State: state, Claude: filepath.Join(user, ".claude"), Agents: filepath.Join(user, ".agents")}
	var err error
	if dir := proc.Getenv(env, "CLAUDE_CONFIG_DIR"); dir != "" {
		p.Claude, err = filepath.Abs(dir)
	}
	return p, err
}

// statePattern matches all under the state folder in a permission rule, where
// an absolute path starts with two slashes and the rest is read as in .gitignore.
func (p Places) statePattern() string {
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`)
	return "/" + literal.Replace(p.State) + "/**"
}

// backupPath returns a path in the home's backups/ that is not taken.
func (p Places) backupPath(name string) (string, error) {
	first := p.Home.Path("backups", name)
	path := first
	for n := 2; exists(path); n++ {
		path = fmt.Sprintf("%s.%d", first, n)
	}
	return path, store.MakeDir(filepath.Dir(path))
}

// exists is true of a dangling link too.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
