package call

import (
	"context"
	"fmt"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/roster"
)

// busyPauses are the waits before each retry of a service that is throttled, overloaded or unreachable: under five
// minutes in all. Waiting costs less than changing to another member, who lacks the conversation and may cost more.
var busyPauses = []time.Duration{2 * time.Second, 10 * time.Second, 30 * time.Second, time.Minute, 3 * time.Minute}

// retries counts the failures of one call, by member and by kind.
type retries map[retryKind]int

type retryKind struct {
	member            string
	passing, overflow bool
}

// next says whether the member is asked again after this failure, and how long after.
func (r retries) next(member string, failure *backend.Error) (pause time.Duration, again bool) {
	kind := retryKind{member, failure.Passing(), failure.Overflow}
	earlier := r[kind]
	r[kind]++
	if !kind.passing {
		return 200 * time.Millisecond, failure.Class == backend.Failed && earlier == 0
	}
	asked := time.Until(failure.RetryAt)
	if earlier >= len(busyPauses) || asked > assumedReset {
		return 0, false
	}
	return max(busyPauses[earlier], asked), true
}

// backOff waits before the member is asked again, and tells the user why.
func (cr *Caller) backOff(ctx context.Context, s engine.Scope, step journal.Step, m roster.Member, failure *backend.Error, pause time.Duration) error {
	var text string
	switch {
	case failure.Passing():
		text = fmt.Sprintf("%s: asking %s again in %s, since that may pass", step, m.Name, render.Seconds(pause.Seconds()))
	case failure.Overflow:
		text = fmt.Sprintf("%s: %s starts a new conversation, with the whole brief", step, m.Name)
	}
	if text != "" {
		if _, err := cr.log.Append(journal.Event{Type: journal.Noted, Job: s.Job, Text: text}); err != nil {
			return err
		}
	}
	sleep(ctx, pause)
	return nil
}
