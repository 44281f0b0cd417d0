package run

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"agent-team/internal/backend"
	"agent-team/internal/journal"
	"agent-team/internal/reach"
	"agent-team/internal/roster"
)

// Availability returns a function that says why a member cannot be called, or "" when it can.
// It makes no model call, and asks each CLI once at most.
func Availability(ctx context.Context, r *roster.Roster, env []string) func(roster.Member) string {
	return newBench(ctx, r, env).why
}

// bench knows who cannot be called. It lasts for one engine, so a resume tries everybody again.
type bench struct {
	check func(roster.Member) error

	mu  sync.Mutex
	out map[string]*backend.Error // by member
}

func newBench(ctx context.Context, r *roster.Roster, env []string) *bench {
	return &bench{check: reach.Checker(ctx, r.Members, env), out: map[string]*backend.Error{}}
}

func (b *bench) why(m roster.Member) string {
	b.mu.Lock()
	failure := b.out[m.Name]
	b.mu.Unlock()
	if failure != nil && (failure.RetryAt.IsZero() || time.Now().Before(failure.RetryAt)) {
		return describe(failure)
	}
	if err := b.check(m); err != nil {
		return err.Error()
	}
	return ""
}

// sideline benches the member when the failure would only happen again.
func (b *bench) sideline(m roster.Member, failure *backend.Error) {
	switch failure.Class {
	case backend.Limited, backend.LoggedOut, backend.NotInstalled:
		b.mu.Lock()
		defer b.mu.Unlock()
		b.out[m.Name] = failure
	}
}

// limited reports whether a limit keeps anybody out, and when the first one resets if that is known.
func (b *bench) limited() (reset time.Time, found bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, failure := range b.out {
		if failure.Class != backend.Limited {
			continue
		}
		found = true
		if at := failure.RetryAt; !at.IsZero() && (reset.IsZero() || at.Before(reset)) {
			reset = at
		}
	}
	return reset, found
}

func asFailure(err error) *backend.Error {
	if failure, ok := errors.AsType[*backend.Error](err); ok {
		return failure
	}
	return &backend.Error{Class: backend.Failed, Message: err.Error()}
}

// describe says what kind of failure it was, in a few words that follow a member's name.
func describe(failure *backend.Error) string {
	switch failure.Class {
	case backend.Limited:
		if failure.RetryAt.IsZero() {
			return "at a rate or usage limit"
		}
		return fmt.Sprintf("at a usage limit until %s", failure.RetryAt.Local().Format("Jan 2 15:04"))
	case backend.LoggedOut:
		return "not logged in or out of credit"
	case backend.NotInstalled:
		return "not installed"
	case backend.TimedOut:
		return "timed out"
	case journal.Declined:
		return "was handed back by the host"
	default:
		return "failed"
	}
}

// Staff answers who can take a call now, passing over those in skip (member to reason).
func (r *Run) Staff(skip map[string]string) roster.Staff {
	return roster.Staff{Roster: r.Roster, Hosted: r.Options.Session, Unavailable: r.bench.why, Skip: skip}
}
