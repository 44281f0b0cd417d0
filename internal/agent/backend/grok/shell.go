package grok

import (
	"cmp"
	"path/filepath"

	"agent-team/internal/agent/backend"
)

// noLoginPath fails the command with which the CLI reads a login shell's PATH.
// No setting turns that off, and without an answer the CLI keeps the PATH that it was given.
const noLoginPath = `case "$1 $2" in '-lc source "$HOME/.'*) exit 1 ;; esac` + "\n"

// PlainShell returns the variables under which the CLI's commands are behind the shield, and get nothing from the
// shell's startup files. It writes a script in the shield's folder or else in dir, which must last as long as the call.
func PlainShell(dir string, req backend.Request) ([]string, error) {
	variables := []string{"GROK_LOGIN_ENV=0", backend.NoZshFiles}
	shell, err := backend.FindShell(req.Env, "AGENT_TEAM_SHELL", "GROK_SHELL", "SHELL")
	if err != nil {
		return variables, nil // the CLI has more places to look, and says so if it finds none
	}
	name := filepath.Base(shell) // by which the CLI tells a shell's kind
	standIn, err := backend.WriteScript(cmp.Or(req.Shield.Dir(), dir), name, noLoginPath+req.Shield.Exec(shell))
	return append(variables, "GROK_SHELL="+standIn, "AGENT_TEAM_SHELL="+shell), err
}
