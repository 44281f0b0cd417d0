// Package call gives a call to whoever holds a seat: with retries, failover to the next member, and the run's limits.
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
	reported *reported
}

// New returns a caller who knows of the members what bench does.
func New(r *engine.Run, trees *workspace.Pool, bench *Bench) *Caller {
	return &Caller{
		log: r.Journal, start: &r.Start, team: r.Roster, world: r.World, checkout: r.Checkout, requests: r.Requests, hold: r.Hold(),
		trees: trees, bench: bench,
		reported: engine.Look(r.Journal, func(s *runstate.State) *reported { return reportedIn(s, r.Roster) }),
	}
}

// Call is a question or a piece of work for whoever holds a seat.
type Call struct {
	Step  journal.Step
	Mode  backend.Mode
	Space *workspace.Workspace // where the member works; the call puts it at its place first
	Place workspace.Place

	// Seat picks the member. It is asked again, with less to choose from, after each failure.
	Seat func(roster.Staff) (roster.Pick, error)
	// Brief is what the member reads. continued says that it has answered on this channel before.
	Brief func(member string, continued bool) (workspace.Brief, error)

	// Check refuses a reply from the host session at once, which leaves its request open. It may be nil.
	Check func(reply journal.Call) error

	Again    engine.Again // the verdicts that a resume asks for again
	AnyFiles bool         // the reply does not depend on the files at the place

	Web     bool              // offer web search and fetch
	Topic   string            // tells apart two channels of one step and job
	Schema  json.RawMessage   // for a CLI that has structured output
	Skip    map[string]string // members not to ask, and why
	Unheard journal.Status    // how things stand when nobody answers; Stopped unless set

	afresh bool // the member's conversation cannot go on, so this try starts another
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

// inputs are what a reply is about. The brief is not among them: it may say more on a resume, and that is worth no second call.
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
			continue // to the next member, or to the same one through its CLI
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
		// The bench lets a limited or busy member back in by itself. A host's subagent is not kept out by it.
		if failure.Class != backend.Limited && !failure.Passing() || m.Subagent() && cr.start.Options.Session {
			skip[m.Name] = describe(failure)
		}
	}
}

// benchedMeanwhile is a call that was not made, because the member went out while it waited for its turn.
const benchedMeanwhile backend.Class = "benched"

func (cr *Caller) waitUntil(ctx context.Context, s engine.Scope, reset time.Time, step journal.Step) error {
	_, err := cr.log.Append(journal.Event{
		Type: journal.Paused, Job: s.Job, Outcome: &journal.Outcome{RetryAt: reset},
		Text: fmt.Sprintf("%s: waiting until %s for a limit to reset", step, clock(reset)),
	})
	// In short naps, since a timer stands still while a laptop sleeps.
	for err == nil && ctx.Err() == nil && time.Now().Before(reset) {
		sleep(ctx, min(time.Until(reset), 10*time.Second))
	}
	return err
}

// pick gives a call that was cut off back to the member that had it.
func (cr *Caller) pick(s engine.Scope, id string, c Call, skip map[string]string) (roster.Pick, error) {
	staff := cr.Staff(skip)
	if isWork(c.Step, c.Mode) {
		staff = staff.AsWorkers()
	}
	if earlier, ok := cr.unfinished(id); ok && earlier.CutOff() {
		if pick, ok := Again(staff, earlier.Member, earlier.Tier); ok {
			usual, _ := c.Seat(staff) // it names the authors even when nobody fits
			pick.Authors = usual.Authors
			return pick, nil
		}
	}
	pick, err := c.Seat(staff)
	if err == nil && pick.Fallback != "" {
		err = cr.log.Say(journal.FellBack, s.Job, "%s", pick.Fallback)
	}
	return pick, err
}

// Again picks the member that already has the job, if it can still be called.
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
