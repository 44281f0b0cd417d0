package claude

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"agent-team/internal/agent/backend"
	"agent-team/internal/confine"
	"agent-team/internal/proc"
	"agent-team/internal/sanitize"
)

// relayKeyHelper has the owner's apiKeyHelper run outside the call's confinement, since many a helper keeps a cache or
// renews a token. The CLI gets a stand-in that asks for a key through one named pipe and reads it from another.
func (c *call) relayKeyHelper() error {
	helper := c.settings.commands[keyHelper]
	dir := helper.file.root
	// A project's helper that the worker itself can rewrite stays confined.
	writable := c.Mode == backend.Worker && c.owner.Checkout == ""
	isLimited := c.Confine != nil && (c.Confine.Enforced() || c.Confine.KeepsSecrets)
	if !isLimited || helper.value == "" || helper.file.scope == managedScope ||
		helper.file.scope == projectScope && (writable || !c.trusted()) {
		return nil
	}
	folder, err := os.MkdirTemp("", "team-")
	if err != nil {
		return err
	}
	asks, askErr := namedPipe(filepath.Join(folder, "ask"))
	keys, keyErr := namedPipe(filepath.Join(folder, "key"))
	if err := errors.Join(askErr, keyErr); err != nil {
		return errors.Join(err, os.RemoveAll(folder))
	}
	ctx, cancel := context.WithCancel(context.Background())
	tool := proc.Tool{Argv: []string{"/bin/sh", "-c", helper.value}, Dir: dir, Env: accountOf(c.OwnEnv(), c.settings).env}
	done := make(chan struct{})
	go func() {
		defer close(done)
		serveKeys(ctx, tool, asks, keys)
	}()
	c.launch.After = func() {
		cancel()
		_, _ = asks.WriteString("\n") // ends a read, which closing the pipe does not do on macOS
		_ = keys.Close()
		<-done
		_, _ = asks.Close(), os.RemoveAll(folder)
	}
	c.launch.Keeps = append(c.launch.Keeps, confine.Place{Path: asks.Name()})
	c.overlay.KeyHelper = new(fmt.Sprintf(`echo >%s; read -r key <%s; case $key in !*) echo "${key#?}" >&2; exit 1;; esac; printf %%s "$key"`,
		sanitize.ShellWord(asks.Name()), sanitize.ShellWord(keys.Name())))
	return nil
}

// namedPipe is open at both ends, so that nobody waits to open it.
func namedPipe(path string) (*os.File, error) {
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_RDWR, 0)
}

// serveKeys answers each byte of asks with a line: the key, or "!" and why there is none.
func serveKeys(ctx context.Context, helper proc.Tool, asks, keys *os.File) {
	for {
		if _, err := asks.Read(make([]byte, 1)); err != nil || ctx.Err() != nil {
			return
		}
		key, err := helper.Output(ctx)
		line := strings.TrimSpace(string(key))
		if err == nil && strings.Contains(line, "\n") {
			err = errors.New("it printed more than one line")
		}
		if err != nil {
			line = "!" + sanitize.Line(err.Error(), 300)
		}
		if _, err := keys.WriteString(line + "\n"); err != nil {
			return
		}
	}
}
