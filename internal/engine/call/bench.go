package call

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"agent-team/internal/agent"
	"agent-team/internal/agent/backend"
	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
)

// assumedReset is how long a member is not called after it has hit a limit, if its CLI gave no time for the reset.
const assumedReset = 5 * time.Minute

// Availability returns a function that says why a member cannot be called, or "" when it can.
// It makes no model call, and asks each CLI once at most.
func Availability(ctx context.Context, r *roster.Roster, env []string, dir string) func(roster.Member) string {
	return NewBench(ctx, r, env, dir).Why
}

// Staff returns the members who can take a call now. skip maps each member to leave out to the reason.
func (cr *Caller) Staff(skip map[string]string) roster.Staff {
	return roster.Staff{Roster: cr.team, Hosted: cr.start.Options.Session, Unavailable: cr.bench.Why, Skip: skip}
}

// Bench tracks which members cannot be called, such as those that are logged out or at a rate limit. It is kept
// only in memory, so a resume tries every member again.
type Bench struct {
	members []roster.Member
	rules   roster.Rules
	check   func(roster.Member) error
	// turns has a semaphore for each member that sets max_parallel, by name.
	turns map[string]chan struct{}

	mu sync.Mutex
	// out holds the failure that keeps each member from being called, by name.
	out map[string]backend.Error
}

// NewBench returns a Bench for the roster's members. It makes no model call, and asks each CLI once at most.
func NewBench(ctx context.Context, r *roster.Roster, env []string, dir string) *Bench {
	b := &Bench{members: r.Members, rules: r.Rules, check: agent.NewChecker(ctx, r.Members, env, dir).Trouble, turns: map[string]chan struct{}{}, out: map[string]backend.Error{}}
	for _, m := range r.Members {
		if m.MaxParallel > 0 {
			b.turns[m.Name] = make(chan struct{}, m.MaxParallel)
		}
	}
	return b
}

// Why says why the member cannot be called, or "" when it can.
func (b *Bench) Why(m roster.Member) string {
	b.mu.Lock()
	failure, out := b.out[m.Name]
	b.mu.Unlock()
	if out && (failure.RetryAt.IsZero() || time.Now().Before(failure.RetryAt)) {
		return describe(&failure)
	}
	if err := cmp.Or(agent.Unconfinable(b.rules, m), b.check(m)); err != nil {
		return err.Error()
	}
	return ""
}

// turn waits until the member has fewer than max_parallel calls running. It returns the function that ends this
// one.
func (b *Bench) turn(ctx context.Context, m roster.Member) (done func(), err error) {
	turns := b.turns[m.Name]
	if turns == nil {
		return func() {}, nil
	}
	select {
	case turns <- struct{}{}:
		return func() { <-turns }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// sideline marks the member as unavailable, if calling it again soon would only repeat the failure. If the failure
// concerns a whole account, it also marks the other members that use that account, and returns their names.
func (b *Bench) sideline(m roster.Member, failure backend.Error) (others []string) {
	switch failure.Class {
	case backend.Limited, backend.Transient:
		// Round(0) drops the monotonic reading. The wall clock is needed, because it keeps going while a laptop
		// sleeps.
		now := time.Now().Round(0)
		if failure.RetryAt = cmp.Or(failure.RetryAt, now.Add(assumedReset)); !failure.RetryAt.After(now) {
			failure.RetryAt = now.Add(time.Second)
		}
	case backend.LoggedOut, backend.NotInstalled:
		failure.RetryAt = time.Time{}
	default:
		return nil
	}
	// An external member reports a limit only by its exit code, which cannot say whether the whole account is
	// affected. It is assumed to be, for the members that the roster puts in the same pool.
	shared := failure.Class == backend.LoggedOut || failure.Class == backend.Limited && (failure.Account || m.External())
	b.mu.Lock()
	defer b.mu.Unlock()
	b.out[m.Name] = failure
	for _, other := range b.members {
		if shared && other.Name != m.Name && other.IsEnabled() && pool(other) == pool(m) {
			b.out[other.Name], others = failure, append(others, other.Name)
		}
	}
	return others
}

// pool returns a key for the account that a member uses. It is the roster's pool, if that is set. Otherwise members
// share an account if they have the same CLI, endpoint and environment variables.
func pool(m roster.Member) string {
	switch {
	case m.Pool != "":
		return "pool " + m.Pool
	case m.External() || m.Backend() == roster.SessionBackend:
		return "member " + m.Name
	}
	login := []string{m.Backend(), m.Invoke.Agent}
	if m.Endpoint != nil {
		login = append(login, m.Endpoint.URL, m.Endpoint.KeyEnv)
	}
	for name, value := range m.Invoke.Env {
		login = append(login, name+"="+*cmp.Or(value, new("")))
	}
	slices.Sort(login)
	return engine.Digest(login...)
}

// reset returns the earliest time at which a member that has hit a limit can be called again, or zero if there is
// none.
func (b *Bench) reset() (first time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, failure := range b.out {
		if at := failure.RetryAt; at.After(time.Now()) && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	return first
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
		if failure.Throttled {
			return "throttled"
		}
		if failure.RetryAt.IsZero() {
			return "at a rate or usage limit"
		}
		return fmt.Sprintf("at a limit until %s", clock(failure.RetryAt))
	case backend.Transient:
		return "overloaded or out of reach"
	case backend.LoggedOut:
		return "not logged in or out of credit"
	case backend.NotInstalled:
		return "not installed, or too old"
	case backend.TimedOut:
		return "timed out"
	case journal.Declined:
		return "was handed back by the host"
	default:
		return "failed"
	}
}

func clock(t time.Time) string { return t.Local().Format("Jan 2 15:04 MST") }
