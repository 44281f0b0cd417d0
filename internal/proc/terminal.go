package proc

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// The size of a command's terminal. It is wide, so that a program that wraps its text has no reason to.
const (
	TerminalRows    = 50
	TerminalColumns = 2000
)

// The keys that a new terminal gives a meaning to.
const (
	keyEOF     = 0x04 // hands over what was typed; with nothing typed, ends the input
	keyLiteral = 0x16 // makes the next key plain text
)

// runOnTerminal is Run for Command.Terminal. Stderr has a terminal of its own, which keeps it apart from stdout.
func (c Command) runOnTerminal(ctx context.Context) (Exit, error) {
	main, err := openTerminal(c.Stdout)
	if err != nil {
		return Exit{}, err
	}
	defer main.close()
	aside, err := openTerminal(c.Stderr)
	if err != nil {
		return Exit{}, err
	}
	defer aside.close()

	go typeIn(main.ours, c.Stdin)
	c.Stdin, c.Stdout, c.Stderr = main.theirs, main.theirs, aside.theirs
	if Getenv(c.Env, "TERM") == "" {
		c.Env = Setenv(c.Env, "TERM=xterm")
	}
	return c.run(ctx)
}

// terminal is a pseudo-terminal whose output is being copied to a writer.
type terminal struct {
	ours, theirs *os.File
	relay        *io.PipeWriter // can be closed at any time, which a read of ours cannot
	copied       chan struct{}
}

func openTerminal(output io.Writer) (*terminal, error) {
	ours, theirs, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("open a pseudo-terminal: %w", err)
	}
	if output == nil {
		output = io.Discard
	}
	relayed, relay := io.Pipe()
	t := &terminal{ours, theirs, relay, make(chan struct{})}
	go func() {
		_, _ = io.Copy(relay, ours) // Linux reports the end as an error
		_ = relay.Close()
	}()
	go func() {
		defer close(t.copied)
		_, _ = io.Copy(output, relayed)
	}()
	if err := t.configure(); err != nil {
		t.close()
		return nil, fmt.Errorf("set up a pseudo-terminal: %w", err)
	}
	return t, nil
}

// configure turns echo off before anything is typed, or the input would come back as output.
func (t *terminal) configure() error {
	fd := int(t.theirs.Fd())
	modes, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return err
	}
	modes.Lflag &^= unix.ECHO | unix.ECHONL
	if err := unix.IoctlSetTermios(fd, setTermios, modes); err != nil {
		return err
	}
	return pty.Setsize(t.theirs, &pty.Winsize{Rows: TerminalRows, Cols: TerminalColumns})
}

// close returns once the output is copied.
func (t *terminal) close() {
	_ = t.theirs.Close()
	giveUp := time.AfterFunc(grace, func() { _ = t.relay.Close() })
	<-t.copied
	giveUp.Stop()
	_ = t.ours.Close()
}

// typeIn types text so that a program reads it byte for byte, and then the end of the input.
func typeIn(keyboard io.Writer, text io.Reader) {
	const longestLine = 255 // all that POSIX promises; a terminal drops what does not fit
	keys, pending := bufio.NewWriter(keyboard), 0
	if text != nil {
		source := bufio.NewReader(text)
		for key, err := source.ReadByte(); err == nil; key, err = source.ReadByte() {
			if key < ' ' && key != '\n' && key != '\t' || key == 0x7f {
				_ = keys.WriteByte(keyLiteral)
			}
			_ = keys.WriteByte(key)
			if pending++; key == '\n' {
				pending = 0
			} else if pending == longestLine-1 {
				_, pending = keys.WriteByte(keyEOF), 0
			}
		}
	}
	if pending > 0 {
		_ = keys.WriteByte(keyEOF)
	}
	_ = keys.WriteByte(keyEOF)
	_ = keys.Flush() // a command need not read its input
}
