package askcli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/channel"
	"agent-team/internal/fail"
	"agent-team/internal/proc"
	"agent-team/internal/sanitize"
)

// Console is a command's name and streams. Stdout gets the result and nothing else.
type Console struct {
	Program        string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// AskFunc makes a call: channel.Ask for a built-in backend, or anything else that can answer one.
type AskFunc func(context.Context, channel.Call) (backend.Reply, error)

// Ask makes the call that the options and words describe, shows its progress and prints its result.
// The error carries the wrapper interface's exit code, for fail.Report.
func (c Console) Ask(ctx context.Context, o Options, words []string, ask AskFunc) error {
	var reply backend.Reply
	call, err := o.Call(words, c)
	if err == nil {
		// Only now, so that Ctrl-C still ends a wait for stdin.
		ctx, stop := proc.Interruptible(ctx)
		defer stop()
		done := c.showProgress(&call)
		reply, err = ask(ctx, call)
		done()
	}
	return c.finish(o, reply, err)
}

// Refuse ends a call that could not be made, as Ask would have: with its exit code, and an object for -j.
func (c Console) Refuse(o Options, err error) error { return c.finish(o, backend.Reply{}, err) }

func (c Console) finish(o Options, reply backend.Reply, err error) error {
	if e, ok := errors.AsType[*fail.Error](err); ok && e.Code == fail.WrongCall {
		err = &backend.Error{Class: backend.Refused, Message: e.Error(), Hint: strings.Join(fail.Texts(e.Hints), "; ")}
	}
	var printErr error
	switch {
	case o.JSON:
		result := backend.NewResult(reply, err)
		result.Channel = o.Channel
		printErr = c.printJSON(result)
	case err == nil:
		printErr = c.print(strings.TrimSuffix(reply.Text, "\n") + "\n")
	}
	if err != nil {
		return exitError(err)
	}
	return printErr
}

// Notice writes one line to stderr.
func (c Console) Notice(text string) {
	fmt.Fprintf(c.Stderr, "%s: %s\n", c.Program, sanitize.Text(text))
}

// print gives a program the text byte for byte, and a terminal only what cannot act on it.
func (c Console) print(text string) error {
	if _, ok := terminal(c.Stdout); ok {
		text = sanitize.Text(text)
	}
	_, err := io.WriteString(c.Stdout, text)
	return err
}

func (c Console) printJSON(v any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	return c.print(sanitize.JSON(text.String()))
}

// exitError gives a backend's failure its exit code and hint.
func exitError(err error) error {
	e, ok := errors.AsType[*backend.Error](err)
	if !ok {
		return err
	}
	exit := &fail.Error{Err: err, Code: e.Class.ExitCode()}
	if e.Hint != "" {
		exit.Hints = []fail.Hint{{Text: e.Hint}}
	}
	return exit
}

// terminal returns the descriptor of a stream that is a terminal.
func terminal(stream any) (int, bool) {
	file, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	fd := int(file.Fd())
	return fd, term.IsTerminal(fd)
}
