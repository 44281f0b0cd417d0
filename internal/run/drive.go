package run

import (
	"bytes"
	"cmp"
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
// The error is only about that record: the run's own outcome is in its state. Afterwards the run is only read and closed.
func (r *Run) Drive(ctx context.Context, helm Helm, body func(context.Context) error) error {
	defer r.noticeEnd(ctx)
	ctx, cancel := context.WithCancelCause(ctx)
	var inbox sync.WaitGroup
	inbox.Go(func() { r.serveInbox(ctx, cancel) })
	err := r.passes(ctx, helm, body)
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

// Mend readies an opened run for its next call. The seats, the policies and the rules
// that shape the protocol stay as they were recorded. How to reach a member, the
// limits and the project's commands are taken from current, since mending one of
// those is the usual way out of a stop. current may be nil.
func (r *Run) Mend(ctx context.Context, current *roster.Roster) error {
	if r.Roster == nil {
		return fail.New(fail.Failed, "run %s died before it had begun, and made no call", r.Run).Hint("start it again with team run")
	}
	if current != nil {
		r.Roster = mend(*r.Roster, current)
	}
	r.bench = newBench(ctx, r.Roster, r.world.Env)
	return admit(r.Roster.Rules, r.Project, r.world.Env)
}

// Resume records that a mended run goes on, with these options. It is then ready for Drive.
func (r *Run) Resume(options journal.Options) error {
	r.Options = options
	_, err := r.Append(journal.Event{Type: journal.Resumed, Options: &options, Text: "run " + r.Run + " resumed"})
	if err == nil && !sameJSON(r.Roster, Look(r, func(s *journal.State) *roster.Roster { return s.Roster })) {
		text := "team.json has changed: using its members, limits and project commands, with the seats that the run began with"
		_, err = r.Append(journal.Event{Type: journal.Staffed, Roster: r.Roster, Text: text})
	}
	return cmp.Or(err, r.warnOfGaps())
}

func mend(recorded roster.Roster, current *roster.Roster) *roster.Roster {
	if current.Bundled && !recorded.Bundled {
		return &recorded // the user's file is gone, which mends nothing
	}
	recorded.Members = slices.Clone(recorded.Members)
	for _, m := range current.Members {
		if i := slices.IndexFunc(recorded.Members, func(old roster.Member) bool { return old.Name == m.Name }); i >= 0 {
			recorded.Members[i] = m
		} else {
			recorded.Members = append(recorded.Members, m)
		}
	}
	was, rules := recorded.Rules, &recorded.Rules
	recorded.Rules, recorded.Project = current.Rules, current.Project
	rules.MaxAuditCycles, rules.MaxReworkCycles, rules.MaxSubtasks = was.MaxAuditCycles, was.MaxReworkCycles, was.MaxSubtasks
	rules.Independence, rules.Commit = was.Independence, was.Commit
	return &recorded
}

// sameJSON compares as the journal would, where an empty list and none are alike.
func sameJSON(a, b *roster.Roster) bool {
	x, errA := json.Marshal(a)
	y, errB := json.Marshal(b)
	return errA == nil && errB == nil && bytes.Equal(x, y)
}

// Conclude records the answer that the run was asked for, and saves it as ANSWER.md. It is safe to repeat.
func (r *Run) Conclude(answer string) error {
	if Look(r, func(s *journal.State) string { return s.Answer }) != answer {
		if _, err := r.Append(journal.Event{Type: journal.Concluded, Call: &journal.Call{Reply: answer}}); err != nil {
			return err
		}
	}
	return r.WriteFile("ANSWER.md", answer+"\n")
}
