package protocol

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/journal"
	"agent-team/internal/plan"
	"agent-team/internal/run"
)

// schedule does each subtask the moment that all it depends on is done. It returns the
// error of each that was tried, nil for done; one that never got its turn has no entry.
func schedule(p *plan.Plan, slots *slots, do func(plan.Subtask, *slot) error) map[string]error {
	type ending struct {
		id   string
		slot *slot
		err  error
	}
	ended, begun, endings := map[string]error{}, map[string]bool{}, make(chan ending)
	notDone := func(id string) bool { err, ok := ended[id]; return !ok || err != nil }
	launch := func() {
		for _, s := range p.Subtasks {
			if !begun[s.ID] && !slices.ContainsFunc(s.DependsOn, notDone) {
				begun[s.ID] = true
				slot := slots.reserve(false)
				go func() { endings <- ending{s.ID, slot, do(s, slot)} }()
			}
		}
	}
	for launch(); len(ended) < len(begun); {
		e := <-endings
		ended[e.id] = e.err
		launch() // before the slot is free, so that a dependent's first attempt goes ahead of a retry
		e.slot.release()
	}
	return ended
}

// sumUp turns how the subtasks ended into how the run does, and marks those that can never start.
func (e *engine) sumUp(ctx context.Context, ended map[string]error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	// A stop outranks the rest, since a resume can still change the picture.
	rank := []journal.Status{"", journal.Unverified, journal.Failed, journal.Stopped}
	var whole run.Halt
	var reasons []string
	for _, s := range e.plan.Ordered() {
		err := ended[s.ID]
		if err == nil {
			continue
		}
		halt, ok := errors.AsType[*run.Halt](err)
		if !ok {
			return fmt.Errorf("subtask %s: %w", s.ID, err)
		}
		if slices.Index(rank, halt.Status) > slices.Index(rank, whole.Status) {
			whole.Status = halt.Status
		}
		if halt.RetryAt.After(whole.RetryAt) {
			whole.RetryAt = halt.RetryAt
		}
		if !slices.ContainsFunc(reasons, func(r string) bool { return strings.HasSuffix(r, halt.Reason) }) {
			reasons = append(reasons, s.ID+": "+halt.Reason)
		}
		whole.Hints = run.Distinct(whole.Hints, halt.Hints)
		if halt.Status == journal.Failed {
			if err := e.skipDependents(s.ID); err != nil {
				return err
			}
		}
	}
	if len(reasons) == 0 {
		return nil
	}
	whole.Reason = strings.Join(reasons, "; ")
	if whole.Status == journal.Failed {
		whole.Hint("your files are untouched, and every subtask's work is kept: team diff %s", e.Start.Run)
	}
	return &whole
}

func (e *engine) skipDependents(id string) error {
	for _, dependent := range e.plan.Dependents(id) {
		outcome := journal.Outcome{Status: journal.Skipped, Reason: "it depends on " + id + ", which failed"}
		if job := journal.JobID(dependent); e.Job(job).Status != journal.Skipped {
			if err := e.settle(job, outcome); err != nil {
				return err
			}
		}
	}
	return nil
}
