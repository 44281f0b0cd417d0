package grok

import (
	"cmp"
	"os"
	"path/filepath"
	"syscall"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

// standInShell is the shell in every way but one: it fails the command with which the CLI reads a login shell's PATH.
// No setting turns that off, and without an answer the CLI keeps the PATH that it was given.
const standInShell = `#!/bin/sh
case "$1 $2" in '-lc source "$HOME/.'*) exit 1 ;; esac
exec "$AGENT_TEAM_SHELL" "$@"
`

// PlainShell returns the variables under which the CLI's commands get nothing from the shell's startup files.
// It writes a script in dir, which must last as long as the call.
func PlainShell(dir string, env []string) ([]string, error) {
	variables := []string{"GROK_LOGIN_ENV=0", backend.NoZshFiles}
	name := "bash"
	chosen := cmp.Or(proc.Getenv(env, "AGENT_TEAM_SHELL"), proc.Getenv(env, "GROK_SHELL"), proc.Getenv(env, "SHELL"))
	if filepath.Base(chosen) == "zsh" {
		name = "zsh"
	}
	if filepath.Base(chosen) != name {
		chosen = name
	}
	shell, err := proc.Find(chosen, "", env)
	if err != nil {
		return variables, nil // the CLI has more places to look, and says so if it finds none
	}
	standIn := filepath.Join(dir, name) // the CLI tells a shell's kind by its name
	// A process that is forked meanwhile would hold the script open, and it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	err = os.WriteFile(standIn, []byte(standInShell), 0o700)
	return append(variables, "GROK_SHELL="+standIn, "AGENT_TEAM_SHELL="+shell), err
}
