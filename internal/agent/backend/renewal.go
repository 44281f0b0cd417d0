package backend

import (
	"context"
	"strings"
	"sync"
	"time"

	"agent-team/internal/confine"
)

const (
	// renewAgainAfter spaces the tries for one login.
	renewAgainAfter = 90 * time.Second
	// lookEvery is short, since a login can run out while the machine sleeps.
	lookEvery = 2 * time.Second
)

// Renewal is how a stored login is renewed apart from the call. It is zero for a call that uses none.
//
// A CLI saves its login by renaming a new file, and the right to do that would cover the settings and hooks beside it.
// So a confined CLI gets no such right. It then spends no refresh token, and takes the one that another process saves.
type Renewal struct {
	File  string // tells one login from another
	IsDue func() bool

	// Argv renews the login and reaches no model. It runs unconfined, and outside any project.
	Argv, Env []string
}

// renewals has the time of the latest try for each login. Calls take turns, and share a renewal.
var renewals = struct {
	sync.Mutex
	tried map[string]time.Time
}{tried: map[string]time.Time{}}

// During renews the login when it is due, now and until stop is called, if it is the request that confines the CLI.
func (r Renewal) During(req Request) (stop func()) {
	if r.IsDue == nil || !req.Confine.Enforced() || confine.Inside(req.Env) {
		return func() {}
	}
	r.renewIfDue()
	ended := make(chan struct{})
	var keeping sync.WaitGroup
	keeping.Go(func() {
		for {
			select {
			case <-ended:
				return
			case <-time.After(lookEvery):
				r.renewIfDue()
			}
		}
	})
	return func() {
		close(ended)
		keeping.Wait()
	}
}

// renewIfDue is not interrupted with the call: a refresh token works once, and a CLI that was ended before it saved
// the new one would log the user out.
func (r Renewal) renewIfDue() {
	if !r.IsDue() {
		return
	}
	renewals.Lock()
	defer renewals.Unlock()
	if time.Since(renewals.tried[r.File]) < renewAgainAfter {
		return
	}
	query := Query(r.Env)
	query.Timeout = time.Minute
	command := query.Command(r.Argv)
	command.Stdin = strings.NewReader("hi")
	_, _ = command.Run(context.Background())     // the call itself reports a login that stays expired
	renewals.tried[r.File] = time.Now().Round(0) // by the wall clock, which goes on during sleep
}
