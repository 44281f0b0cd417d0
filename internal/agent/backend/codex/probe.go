package codex

import (
	"context"
	"runtime"
	"strings"
	"sync"

	"agent-team/internal/agent/backend"
	"agent-team/internal/proc"
)

// answers has what Codex has said of itself, since a run would otherwise ask before each of its calls.
var answers sync.Map

// askOnce returns what Codex prints on stderr for these arguments, and whether it succeeded.
// A Codex that is missing or does not answer has said nothing.
func askOnce(env []string, args ...string) (said string, ok bool) {
	program, err := New().Locate(env)
	if err != nil {
		return "", false
	}
	argv := append([]string{program}, args...)
	ask := sync.OnceValues(func() (string, bool) {
		stderr := proc.Tail{Limit: backend.MaxStderr}
		command := backend.Query(env).Command(argv)
		command.Stderr = &stderr
		exit, err := command.Run(context.Background()) // the query has a timeout, and its answer serves every caller
		return stderr.String(), err == nil && exit.Code == 0
	})
	key := strings.Join(append(backend.Values(env, "PATH", "HOME", "CODEX_HOME"), argv...), "\x00")
	first, _ := answers.LoadOrStore(key, ask)
	return first.(func() (string, bool))()
}

// sandboxFault returns bubblewrap's reason when Codex's sandbox cannot start here, and otherwise "".
// Codex gives no other sign: it fails each command, and the call succeeds.
func sandboxFault(env []string) string {
	if runtime.GOOS != "linux" {
		return ""
	}
	nothing := append(overrides("sandbox_mode=read-only"), "--", "/bin/sh", "-c", ":")
	said, ok := askOnce(env, append([]string{"sandbox"}, nothing...)...)
	if !ok && strings.Contains(said, "Usage: codex sandbox") { // an older version wants the system named
		said, ok = askOnce(env, append([]string{"sandbox", "linux"}, nothing...)...)
	}
	for line := range strings.Lines(said) {
		if !ok && strings.HasPrefix(line, "bwrap: ") {
			return strings.TrimSpace(line)
		}
	}
	return ""
}
