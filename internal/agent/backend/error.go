package backend

import (
	"errors"
	"fmt"
	"time"
)

// Class is the kind of a failure, which decides whether and when to try again.
type Class string

// The classes.
const (
	Failed       Class = "failed"        // the cause is unknown or lies in the call itself
	Transient    Class = "transient"     // a passing fault of the service or the network
	Limited      Class = "limited"       // a rate or usage limit
	LoggedOut    Class = "logged_out"    // not logged in, or out of credit
	TimedOut     Class = "timed_out"     // the timeout ended the agent
	NotInstalled Class = "not_installed" // the CLI was not found, or is too old
	Interrupted  Class = "interrupted"   // the context ended
	Refused      Class = "refused"       // a wrong call; nothing was sent
	NoSession    Class = "no_session"    // the CLI said that the conversation does not exist; nothing was sent
)

// ExitCode is the wrapper interface's exit code for the class.
func (c Class) ExitCode() int {
	switch c {
	case Refused:
		return 2
	case Limited:
		return 75
	case LoggedOut:
		return 77
	case TimedOut:
		return 124
	case NotInstalled:
		return 127
	case Interrupted:
		return 130
	default:
		return 1
	}
}

// Error is a failed call.
type Error struct {
	Class   Class
	Message string
	Hint    string    // how to fix it, when known
	RetryAt time.Time // when a limit resets, when known
	Account bool      // the limit is the whole account's, not this model's

	Throttled bool // the service asked for a slower pace, and said nothing of an allowance that is used up
	Overflow  bool // the conversation no longer fits the model, so it cannot go on
}

func (e *Error) Error() string { return e.Message }

// Errorf returns a failure of the class.
func Errorf(class Class, format string, args ...any) *Error {
	return &Error{Class: class, Message: fmt.Sprintf(format, args...)}
}

// Unfinished is the failure of a reply that ended before the model had finished, for the reason in the CLI's words.
// What there is of it must not pass for the whole: a review may have lost its findings.
func Unfinished(program, reason string) *Error {
	return Errorf(Failed, "%s stopped before its reply was complete: %s", program, reason)
}

// WithHint says how to fix the failure.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// Throttle classes the failure as a 429 that will pass.
func (e *Error) Throttle() { e.Class, e.Throttled = Limited, true }

// TooLong marks the failure as a conversation that has outgrown the model's window.
func (e *Error) TooLong() {
	e.Class, e.Overflow = Failed, true
	e.Hint = "start a new conversation with --new, or send less"
}

// Passing reports whether the same call is likely to succeed within minutes.
func (e *Error) Passing() bool { return e.Class == Transient || e.Throttled }

// ResetsAt says when a limit ends. A zero time is an unknown one.
func (e *Error) ResetsAt(at time.Time) {
	if e.RetryAt = at; !at.IsZero() {
		e.Hint = "try again after " + at.Format("2006-01-02 15:04 MST")
	}
}

// ClassOf returns the class of err: "" for nil, and Failed when it is no *Error.
func ClassOf(err error) Class {
	if err == nil {
		return ""
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Class
	}
	return Failed
}

// ClassOfExit is the class that a wrapper's exit code other than 0 stands for.
func ClassOfExit(code int) Class {
	for _, class := range []Class{Refused, Limited, LoggedOut, TimedOut, NotInstalled, Interrupted} {
		if class.ExitCode() == code {
			return class
		}
	}
	return Failed
}
