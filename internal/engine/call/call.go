// Package call gives a call to whoever holds a seat: with retries, failover to the next member, and the run's
// limits.
//
// A channel is one member's conversation about one job, which later calls continue. The host session is the agent
// session that runs team. It can take calls itself, or give them to its subagents.
package call

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"strings"
	"time"

	"agent-team/internal/agent/backend"
	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
)

// Caller makes the calls of one run.
type Caller struct {
	log      *engine.Journal
	start    *journal.Start
	team     *roster.Roster
	world    engine.World
	checkout *engine.Checkout
	requests *engine.Requests
	hold     *os.File
	trees    *workspace.Pool
	bench    *Bench
}

// New returns the run's Caller. bench tells it which members cannot be called.
func New(r *engine.Run, trees *workspace.Pool, bench *Bench) *Caller {
	return &Caller{
		log: r.Journal, start: &r.Start, team: r.Roster, world: r.World, checkout: r.Checkout, requests: r.Requests, hold: r.Hold(),
		trees: trees, bench: bench,
	}
}

// Call is a question or a piece of work for whoever holds a seat.
type Call struct {
	Step journal.Step
	Mode backend.Mode
	// Space is the worktree in which the member works. The call first gives it the files that Place names.
	Space *workspace.Workspace
	Place workspace.Place

	// Seat picks the member. After each failure it is called again, without the members that have failed.
	Seat func(roster.Staff) (roster.Pick, error)
	// Brief returns what the member reads. continued says that the member has answered in this conversation before,
	// so the brief may hold only what is new.
	Brief func(member string, continued bool) (workspace.Brief, error)

	// Check, if set, validates a reply from the host session. If it returns an error, the request stays open for
	// another reply.
	Check func(reply journal.Call) error

	// Lab opens the checkouts in which a judge's experiments run. If it is nil, the judge cannot have any.
	Lab check.LabOpener

	// Again says which recorded verdicts a resume asks for again.
	Again engine.Again
	// AnyFiles says that the reply does not depend on the worktree's files, so a resume reuses it even if they
	// differ.
	AnyFiles bool

	// Web lets the member search the web and fetch pages.
	Web bool
	// Topic keeps conversations apart that would otherwise be one, because they have the same step, job and member.
	Topic string
	// Schema is the JSON schema of the reply, for a CLI that can enforce one.
	Schema json.RawMessage
	// Skip maps each member that must not be asked to the reason.
	Skip map[string]string
	// Unheard is the status of the Halt that is returned if no member answers. It is Stopped if not set.
	Unheard journal.Status

	// afresh makes this try start a new conversation, because the member's last one cannot be continued.
	afresh bool
}

// Call is a step that ends with a member's reply. A member that fails is
// replaced by the seat's next; with nobody left the error is a *Halt.
func (cr *Caller) Call(ctx context.Context, s engine.Scope, name string, c Call) (*journal.Call, error) {
	return engine.Step[*journal.Call]{
		Name: name, Inputs: c.inputs(),
		Do:     func(s engine.Scope) (journal.Event, error) { return cr.withFailover(ctx, s, s.Key(name), c) },
		Result: func(event journal.Event) *journal.Call { return event.Call },
	}.Take(s)
}

// inputs returns what a recorded reply is valid for: the files that the member saw. The brief is left out, because
// a resume may word it differently, and that is not worth paying for the call again.
func (c Call) inputs() []string {
	if c.AnyFiles {
		return nil
	}
	return []string{c.Place.Files.Tree}
}

func (cr *Caller) withFailover(ctx context.Context, s engine.Scope, id string, c Call) (journal.Event, error) {
	skip, tries := map[string]string{}, retries{}
	maps.Copy(skip, c.Skip)
	var last *backend.Error
	for {
		reset := cr.bench.reset()
		pick, err := cr.pick(s, id, c, skip)
		switch {
		case ctx.Err() != nil:
			return journal.Event{}, context.Cause(ctx)
		case err != nil && !reset.IsZero() && cr.waitsFor(reset):
			if err := cr.waitUntil(ctx, s, reset, c.Step); err != nil {
				return journal.Event{}, err
			}
			continue
		case err != nil:
			return journal.Event{}, nobodyLeft(c, err, last, reset)
		}
		finished, failure, err := cr.try(ctx, s, id, c, pick)
		if failure == nil || err != nil {
			return finished, err
		}
		m := pick.Member
		if failure.Class == benchedMeanwhile || failure.Class == journal.Declined && m.Subagent() {
			// An unavailable member is replaced by the seat's next. One that the host session declined is called
			// through its CLI.
			continue
		}
		last, c.afresh = failure, failure.Overflow
		if pause, again := tries.next(m.Name, failure); again {
			if err := cr.backOff(ctx, s, c.Step, m, failure, pause); err != nil {
				return journal.Event{}, err
			}
			continue
		}
		c.afresh = false
		if others := cr.bench.sideline(m, *failure); len(others) > 0 {
			if err := cr.log.Say(journal.FellBack, "", "benched with %s, on the same account: %s", m.Name, strings.Join(others, ", ")); err != nil {
				return journal.Event{}, err
			}
		}
		// A member that is only busy or at a limit is not skipped for this call, since the Bench admits it again
		// when that has passed. A subagent of the host session must be skipped, because the Bench does not hold
		// those back.
		if failure.Class != backend.Limited && !failure.Passing() || m.Subagent() && cr.start.Options.Session {
			skip[m.Name] = describe(failure)
		}
	}
}

// benchedMeanwhile marks a call that was not made, because the member became unavailable while the call waited for
// max_parallel to allow it.
const benchedMeanwhile backend.Class = "benched"

func (cr *Caller) waitUntil(ctx context.Context, s engine.Scope, reset time.Time, step journal.Step) error {
	_, err := cr.log.Append(journal.Event{
		Type: journal.Paused, Job: s.Job, Outcome: &journal.Outcome{RetryAt: reset},
		Text: fmt.Sprintf("%s: waiting until %s for a limit to reset", step, clock(reset)),
	})
	// The wait is split into short sleeps, because a timer does not advance while a laptop sleeps.
	for err == nil && ctx.Err() == nil && time.Now().Before(reset) {
		sleep(ctx, min(time.Until(reset), 10*time.Second))
	}
	return err
}

// pick chooses the member for a call. An interrupted call goes back to the member that had it, if that can be
// called.
func (cr *Caller) pick(s engine.Scope, id string, c Call, skip map[string]string) (roster.Pick, error) {
	staff := cr.Staff(skip)
	if isWork(c.Step, c.Mode) {
		staff = staff.AsWorkers()
	}
	if earlier, ok := cr.unfinished(id); ok && earlier.CutOff() {
		if pick, ok := Again(staff, earlier.Member, earlier.Tier); ok {
			return pick, nil
		}
	}
	pick, err := c.Seat(staff)
	if err == nil && pick.Fallback != "" {
		err = cr.log.Say(journal.FellBack, s.Job, "%s", pick.Fallback)
	}
	return pick, err
}

// Again picks the named member, who has worked on the job before, and reports whether it can still be called.
func Again(staff roster.Staff, name string, tier roster.Tier) (roster.Pick, bool) {
	m, ok := staff.Roster.Member(name)
	return roster.Pick{Member: m, Tier: tier}, ok && staff.Absence(m) == ""
}

func (cr *Caller) unfinished(id string) (call journal.Call, found bool) {
	found = engine.Look(cr.log, func(s *runstate.State) (ok bool) {
		call, ok = s.Unfinished(id)
		return ok
	})
	return call, found
}

func nobodyLeft(c Call, cause error, last *backend.Error, reset time.Time) *engine.Halt {
	halt := engine.Halted(journal.Stopped, "nobody is left to %s: %v", c.Step, cause)
	if halt.RetryAt = reset; !reset.IsZero() {
		halt = halt.Hint("try again after %s, or resume now with --wait-for-reset", clock(reset))
	} else if c.Unheard != "" {
		halt.Status = c.Unheard
	}
	if last != nil {
		halt.Reason += fmt.Sprintf(" (last error: %s)", sanitize.Line(last.Message, 300))
		if last.Overflow {
			halt = halt.Hint("give the seat to a model with a larger context window, or ask for a smaller change")
		} else if last.Hint != "" && (last.Class != backend.Limited || last.RetryAt.IsZero()) {
			halt = halt.Hint("%s", last.Hint)
		}
	}
	return halt
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
