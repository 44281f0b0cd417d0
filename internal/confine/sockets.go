package confine

import (
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-team/internal/proc"
)

// agentSockets are the sockets, and the folders of sockets, of programs that use the owner's keys for any caller.
var agentSockets = []string{
	"~/.ssh", "~/.ssh/agent", "~/.1password/agent.sock", "$XDG_RUNTIME_DIR/ssh-agent.socket",
	"$XDG_RUNTIME_DIR/openssh_agent", "$XDG_RUNTIME_DIR/gcr",
	"~/.gnupg", "$GNUPGHOME", "$XDG_RUNTIME_DIR/gnupg",
	"~/.git-credential-cache", "~/.cache/git/credential", "$XDG_CACHE_HOME/git/credential",
	"$XDG_RUNTIME_DIR/keyring", "$GNOME_KEYRING_CONTROL",
	"$XDG_RUNTIME_DIR/systemd/private", // it starts any program, unconfined
}

// agentVariables each name an agent's socket. One that rules.pass_env lets through may be used.
var agentVariables = []string{"SSH_AUTH_SOCK", "VSCODE_GIT_IPC_HANDLE"}

// KeyAgents lists the sockets that exist, and through which a command could use the owner's keys.
// What Readable holds is not among them. An abstract socket is written as @NAME.
func (p Policy) KeyAgents(env []string) []string {
	if !p.KeepsSecrets {
		return nil
	}
	var sockets, abstract []string
	for _, place := range agentSockets {
		sockets = append(sockets, socketsAt(locate(place, env))...)
	}
	if !p.UsesKeyring {
		var paths []string
		paths, abstract = sessionBus(env)
		sockets = append(sockets, paths...)
	}
	allowed := resolveAll(p.Readable, proc.Getenv(env, "HOME"))
	for _, name := range agentVariables {
		named := socketsAt(locate("$"+name, env))
		sockets = append(sockets, named...)
		if len(named) > 0 && p.passes(env)(name) {
			allowed = append(allowed, named...)
		}
	}
	return append(slices.DeleteFunc(sockets, func(path string) bool { return under(path, allowed) }), abstract...)
}

// refusedSockets is KeyAgents, and under a list the sockets that would be a way round it.
func (p Policy) refusedSockets(env []string) []string {
	sockets := p.KeyAgents(env)
	if p.Network != nil {
		for _, path := range relaySockets {
			sockets = append(sockets, socketsAt(path)...)
		}
	}
	return sockets
}

// sessionBus finds the desktop's bus, on which the keyring answers.
func sessionBus(env []string) (paths, abstract []string) {
	paths = socketsAt(locate("$XDG_RUNTIME_DIR/bus", env))
	isSeparator := func(r rune) bool { return strings.ContainsRune(":,;", r) }
	for _, field := range strings.FieldsFunc(proc.Getenv(env, "DBUS_SESSION_BUS_ADDRESS"), isSeparator) {
		key, escaped, _ := strings.Cut(field, "=")
		value, _ := url.PathUnescape(escaped) // no client could follow a bad one
		switch key {
		case "path":
			paths = append(paths, socketsAt(value)...)
		case "abstract":
			abstract = append(abstract, "@"+value)
		}
	}
	return paths, abstract
}

// socketsAt returns where the socket really is, or the sockets in the folder.
func socketsAt(path string) (sockets []string) {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	if info.Mode().Type() == fs.ModeSocket {
		return []string{resolve(path)}
	}
	entries, _ := os.ReadDir(path) // a file has none
	for _, entry := range entries {
		if entry.Type() == fs.ModeSocket {
			sockets = append(sockets, filepath.Join(resolve(path), entry.Name()))
		}
	}
	return sockets
}
