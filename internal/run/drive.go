package run

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"agent-team/internal/fail"
	"agent-team/internal/journal"
	"agent-team/internal/report"
	"agent-team/internal/roster"
)

// Halt ends a job or a run short of done, for a reason that is no fault of the engine.
type Halt struct {
	Status  journal.Status
	Reason  string
	RetryAt time.Time
	Hints   []string
}

func (h *Halt) Error() string { return h.Reason }

// Halted returns a Halt with a formatted reason.
func Halted(status journal.Status, format string, args ...any) *Halt {
	return &Halt{Status: status, Reason: fmt.Sprintf(format, args...)}
}

// Hint adds a way forward.
func (h *Halt) Hint(format string, args ...any) *Halt {
	h.Hints = append(h.Hints, fmt.Sprintf(format, args...))
	return h
}

// Drive runs body to its end while serving the inbox, then records how the run ended and writes its report.
// The error is only about that record: the run's own outcome is in its state.
func (r *Run) Drive(ctx context.Context, body func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	var inbox sync.WaitGroup
	inbox.Go(func() { r.serveInbox(ctx, cancel) })
	err := body(ctx)
	if err != nil && ctx.Err() != nil {
		if err = context.Cause(ctx); !errors.Is(err, errStopped) {
			err = context.Canceled
		}
	}
	r.watch.looking.Wait()
	cancel(nil)
	inbox.Wait()
	return r.end(err, true)
}

// end records the outcome that err stands for, nil being done, and writes the report.
func (r *Run) end(err error, tell bool) error {
	outcome, text := r.outcome(err), ""
	if tell {
		text = strings.TrimSuffix(string(outcome.Status)+": "+outcome.Reason, ": ")
	}
	if _, err := r.Append(journal.Event{Type: journal.Ended, Outcome: &outcome, Text: text}); err != nil {
		return fail.New(fail.Failed, "%w", err).Hint("once that is mended, %s", resumeHint(r.Run))
	}
	return r.writeReport()
}

func (r *Run) outcome(err error) journal.Outcome {
	if err == nil {
		return journal.Outcome{Status: journal.Done}
	}
	o := journal.Outcome{Status: journal.Stopped, Reason: err.Error(), Hints: fail.Hints(err), Exit: fail.NeedsPerson}
	if halt, ok := errors.AsType[*Halt](err); ok {
		o.Status, o.RetryAt, o.Hints = halt.Status, halt.RetryAt, halt.Hints
	} else if errors.Is(err, context.Canceled) {
		o.Reason, o.Exit = "interrupted", fail.Interrupted
	}
	switch o.Status {
	case journal.Failed:
		o.Exit = fail.Failed
	case journal.Stopped, journal.Unverified:
		o.Hints = append(slices.Clip(o.Hints), resumeHint(r.Run))
	}
	return o
}

func (r *Run) writeReport() error {
	r.mu.Lock()
	text, err := report.Markdown(r.state)
	r.mu.Unlock()
	if err != nil {
		return err
	}
	return r.WriteFile("REPORT.md", text)
}

// Resume readies an opened run for Drive. The seats, the policies and the rules
// that shape the protocol stay as they were recorded. How to reach a member, the
// limits and the project's commands are taken from current, since mending one of
// those is the usual way out of a stop. current may be nil.
func (r *Run) Resume(ctx context.Context, current *roster.Roster, options journal.Options) error {
	if r.Roster == nil {
		return fail.New(fail.Failed, "run %s died before it had begun, and made no call", r.Run).Hint("start it again with team run")
	}
	rules := r.Roster.Rules
	if current != nil {
		rules = mend(*r.Roster, current).Rules
	}
	if err := admit(rules, r.Project, r.world.Env); err != nil {
		return err
	}
	r.Options = options
	if _, err := r.Append(journal.Event{Type: journal.Resumed, Options: &options, Text: "run " + r.Run + " resumed"}); err != nil {
		return err
	}
	if current != nil {
		if mended := mend(*r.Roster, current); !sameJSON(mended, r.Roster) {
			r.Roster = mended
			text := "team.json has changed: using its members, limits and project commands, with the seats that the run began with"
			if _, err := r.Append(journal.Event{Type: journal.Staffed, Roster: mended, Text: text}); err != nil {
				return err
			}
		}
	}
	r.bench = newBench(ctx, r.Roster, r.world.Env)
	return r.warnOfGaps()
}

func mend(recorded roster.Roster, current *roster.Roster) *roster.Roster {
	if !current.Bundled {
		members := slices.Clone(recorded.Members)
		for _, m := range current.Members {
			if i := slices.IndexFunc(members, func(old roster.Member) bool { return old.Name == m.Name }); i >= 0 {
				members[i] = m
			} else {
				members = append(members, m)
			}
		}
		recorded.Members = members
	}
	if current.Bundled == recorded.Bundled {
		was := recorded.Rules
		recorded.Rules, recorded.Project = current.Rules, current.Project
		rules := &recorded.Rules
		rules.MaxAuditCycles, rules.MaxReworkCycles, rules.MaxSubtasks = was.MaxAuditCycles, was.MaxReworkCycles, was.MaxSubtasks
		rules.Independence, rules.Commit = was.Independence, was.Commit
	}
	return &recorded
}

// sameJSON compares as the journal would, where an empty list and none are alike.
func sameJSON(a, b *roster.Roster) bool {
	x, errA := json.Marshal(a)
	y, errB := json.Marshal(b)
	return errA == nil && errB == nil && bytes.Equal(x, y)
}
