// Package fail carries what a command needs to end well: an exit code and,
// when the fix is known, a hint. Both survive wrapping with %w.
package fail

import (
	"context"
	"errors"
	"fmt"
	"io"

	"agent-team/internal/sanitize"
)

// Exit codes that every command shares.
const (
	Failed      = 1
	WrongCall   = 2
	NeedsPerson = 3
	Interrupted = 130
)

// Error is an error with an exit code and hints.
type Error struct {
	Err   error // nil: the command has said all there is, and only exits
	Code  int
	Hints []Hint
}

func (e *Error) Error() string {
	if e.Err == nil {
		return fmt.Sprintf("exit status %d", e.Code)
	}
	return e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

// Hint adds a way forward that has no action, ideally a command to paste.
func (e *Error) Hint(format string, args ...any) *Error { return e.With(Plain(format, args...)) }

// Offer adds a way forward that a program can take too. The action's command follows the words.
func (e *Error) Offer(a Action, format string, args ...any) *Error {
	return e.With(a.Hint(format, args...))
}

// With adds ways forward.
func (e *Error) With(hints ...Hint) *Error {
	e.Hints = append(e.Hints, hints...)
	return e
}

// New returns an error that ends the command with code.
func New(code int, format string, args ...any) *Error {
	return &Error{Err: fmt.Errorf(format, args...), Code: code}
}

// Usage returns an error for a call that was wrong and changed nothing.
func Usage(format string, args ...any) *Error { return New(WrongCall, format, args...) }

// Exit ends the command with code and no further message.
func Exit(code int) error {
	if code == 0 {
		return nil
	}
	return &Error{Code: code}
}

// Report writes err as "program: error: …" with its hints, and returns the exit code.
func Report(w io.Writer, program string, err error) int {
	if err == nil {
		return 0
	}
	code := Failed
	if e, ok := errors.AsType[*Error](err); ok {
		if e.Err == nil {
			return e.Code
		}
		code = e.Code
	} else if errors.Is(err, context.Canceled) {
		code, err = Interrupted, errors.New("interrupted")
	}
	fmt.Fprintf(w, "%s: error: %s\n", program, sanitize.Text(err.Error()))
	for _, hint := range Hints(err) {
		fmt.Fprintf(w, "%s: hint: %s\n", program, sanitize.Text(hint))
	}
	return code
}
