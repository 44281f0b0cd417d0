package check

import (
	"context"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/render"
	"agent-team/internal/sanitize"
)

const stepName = "gate"

// Gate is the step that runs the subject's commands. A resume takes the recorded outcome even if the list of
// commands has changed since, because the model calls that followed from it are on record too. again says which
// outcomes a resume runs again instead.
func (c *Checker) Gate(ctx context.Context, s engine.Scope, subject Subject, again engine.Again) (*journal.Gate, error) {
	return gateStep([]string{subject.Files.Tree}, again, func() (journal.Event, error) {
		o, _, err := c.orderFor(ctx, subject)
		if err != nil {
			return journal.Event{}, err
		}
		return c.eventFor(ctx, o)
	}).Take(s)
}

// GateInForce is like Gate, but runs again if the list of commands has changed since the recorded outcome. If known
// is already the outcome of the current list, it returns known and records nothing.
func (c *Checker) GateInForce(
	ctx context.Context, s engine.Scope, subject Subject, again engine.Again, known *journal.Gate,
) (*journal.Gate, error) {
	o, _, err := c.orderFor(ctx, subject)
	if err != nil {
		return nil, err
	}
	if known != nil && slices.Contains(o.keys(), known.Key) {
		return known, nil
	}
	return gateStep([]string{o.key}, again, func() (journal.Event, error) { return c.eventFor(ctx, o) }).Take(s)
}

// Baseline is the step that runs the roster's gates on the base, so that the planner knows which are red already.
// It returns nil when there are none.
func (c *Checker) Baseline(ctx context.Context) (*journal.Gate, error) {
	if err := c.find(ctx, workspace.Reach{}); err != nil {
		return nil, err
	}
	scope := c.log.Scope(journal.Baseline)
	o, err := c.baseOrder(ctx, c.trees.Project.Untouched(), workspace.Reach{}, nil)
	if _, ran := scope.Finished(stepName); err != nil || len(o.commands) == 0 && !ran {
		return nil, err
	}
	run := func() (journal.Event, error) {
		if gate := c.recallGate(o); gate != nil {
			return journal.Event{Type: journal.Gated, Gate: gate, Text: describe(gate) + ", as an earlier run saw"}, nil
		}
		return c.eventFor(ctx, o)
	}
	return gateStep([]string{o.place.Files.Tree}, engine.Again{}, run).Take(scope)
}

// recallGate builds the check's outcome from what earlier runs stored about these files. It returns nil unless they
// ran every command. The gate has no key, so it is never mistaken for a check that this run has done.
func (c *Checker) recallGate(o order) *journal.Gate {
	gate := &journal.Gate{Tree: o.place.Files.Tree, Colour: journal.Green}
	for _, command := range o.commands {
		t, known := c.recallTrial(o.place, command.Run)
		if !known {
			return nil
		}
		gate.Checks = append(gate.Checks, t.Check)
	}
	return gate
}

func gateStep(inputs []string, again engine.Again, run func() (journal.Event, error)) engine.Step[*journal.Gate] {
	return engine.Step[*journal.Gate]{
		Name: stepName, Inputs: inputs, Again: again,
		Do:     func(engine.Scope) (journal.Event, error) { return run() },
		Result: func(event journal.Event) *journal.Gate { return event.Gate },
	}
}

// eventFor runs the check, unless its outcome is known, and returns the event that records the outcome.
func (c *Checker) eventFor(ctx context.Context, o order) (journal.Event, error) {
	if gate := c.onRecord(o); gate != nil && gate.Colour == journal.Red {
		return journal.Event{Type: journal.Gated, Gate: gate, Text: "the files are the same, so the gate is still red"}, nil
	}
	gate, err := c.outcomeOf(ctx, o)
	if err != nil {
		return journal.Event{}, err
	}
	event := journal.Event{Type: journal.Gated, Gate: gate, Text: describe(gate)}
	if culprit, failed := gate.Culprit(); failed {
		event.Detail = c.trees.OutputOf(culprit)
	}
	return event, nil
}

func describe(gate *journal.Gate) string {
	switch {
	case len(gate.Checks) == 0:
		return ""
	case gate.Colour == journal.Red:
		return "gate red: " + gate.Trouble()
	case gate.Colour != journal.Green:
		return "gate unverified: " + gate.Trouble()
	}
	var commands []string
	for _, check := range gate.Checks {
		command := sanitize.Line(check.Command, 80)
		if check.Flaked != nil {
			command += " (flaky: it was red at first)"
		}
		if old := check.Tests.OldFailures(); len(old) > 0 {
			command += " (but for " + render.Count(len(old), "old failure") + ")"
		}
		commands = append(commands, command)
	}
	return "gate green: " + strings.Join(commands, "; ")
}

// WorthAskingSooner reports whether starting a check before it is needed would save time. It does only if commands
// are slow and may run in parallel. If they run one at a time, it would delay a check that somebody is waiting for.
func (c *Checker) WorthAskingSooner() bool {
	return c.trees.HasSlowCommands() && !c.trees.TakesTurns() && !c.team.Project.HasExclusive()
}

// AskSooner runs the subject's commands early, so that the step which needs them finds them done or under way. It
// gives up when ctx ends. It ignores errors, because that step meets them again and reports them.
func (c *Checker) AskSooner(ctx context.Context, subject Subject) {
	if o, _, err := c.orderFor(ctx, subject); err == nil {
		_, _ = c.outcomeOf(ctx, o)
	}
}

// Prepare has count checkouts set up on the job's base in the background, for the checks of its next attempt.
func (c *Checker) Prepare(ctx context.Context, job journal.JobID, base git.Snapshot, count int) {
	if place, err := c.startingPlace(ctx, job, base); err == nil && !c.trees.SharesSetup() {
		c.trees.PrepareCheckouts(ctx, job, place, count)
	}
}
