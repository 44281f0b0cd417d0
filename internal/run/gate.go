package run

import (
	"context"
	"slices"
	"strings"

	"agent-team/internal/journal"
	"agent-team/internal/plain"
	"agent-team/internal/roster"
)

// Gates are commands to run on one tree.
type Gates struct {
	Commands  []string
	Tolerated []string // those that were red before the run, and are not held against the work
	Space     *Workspace
	Place     Place
	Clean     bool // first remove all that a member may have left, ignored files too
	Once      bool // red is expected, so rules.gate_retries does not apply

	Paths map[string]roster.Paths // of the commands that run only when the work touches them
	// WasRed, when set, is asked whether to tolerate a red command after all.
	WasRed func(ctx context.Context, command string, changed []string) (bool, error)
}

// Gate is a step that runs the gates, as far as the first red one, and puts the workspace back.
func (s Scope) Gate(ctx context.Context, name string, g Gates) (journal.Event, error) {
	return s.Step(name, func() (journal.Event, error) {
		gate, err := g.Try(ctx)
		if err == nil {
			err = g.Space.Restore(ctx, g.Place)
		}
		return journal.Event{Type: journal.Gated, Gate: gate, Text: describeGate(gate)}, err
	})
}

// Try runs the gates without making a step of it, and leaves the workspace as they left it.
func (g Gates) Try(ctx context.Context) (*journal.Gate, error) {
	w := g.Space
	g.Place.Built = true
	gate := &journal.Gate{Tree: g.Place.Files.Tree, Clean: g.Clean, Colour: journal.Green}
	if len(g.Commands) == 0 {
		return gate, nil
	}
	changed, err := w.changed(ctx, g.Place)
	if err != nil {
		return gate, err
	}
	scrub := g.Clean
	for _, command := range g.Commands {
		if g.Skips(command, changed) {
			continue
		}
		check, proved := w.run.proved(w.job, *gate, command)
		if !proved {
			if check, err = g.retry(ctx, command, changed, scrub); err != nil {
				return gate, err
			}
			scrub = false
		}
		if check.Colour == journal.Red && slices.Contains(g.Tolerated, command) {
			check.Colour = journal.RedBefore
		} else if check.Colour == journal.Red && g.WasRed != nil {
			if was, err := g.WasRed(ctx, command, changed); err != nil {
				return gate, err
			} else if was {
				check.Colour = journal.RedBefore
			}
		}
		gate.Checks = append(gate.Checks, check)
		if check.Colour == journal.Red || check.Colour == journal.CannotRun || gate.Colour == journal.Green {
			gate.Colour = check.Colour
		}
		if check.Colour == journal.Red {
			break
		}
	}
	return gate, nil
}

// Skips reports whether the command is scoped to paths that the changed files do not touch.
func (g Gates) Skips(command string, changed []string) bool {
	return g.Paths[command] != nil && !g.Paths[command].Match(changed)
}

// retry gives a red command its further tries, each on the files as the first found them.
func (g Gates) retry(ctx context.Context, command string, changed []string, scrub bool) (journal.Check, error) {
	first, err := g.check(ctx, command, changed, scrub)
	if err != nil || first.Colour != journal.Red || g.Once {
		return first, err
	}
	for range g.Space.run.Roster.Rules.GateRetries {
		if again, err := g.check(ctx, command, changed, scrub); err != nil || again.Colour == journal.Green {
			again.Flaked = &first
			return again, err
		}
	}
	return first, nil
}

func (g Gates) check(ctx context.Context, command string, changed []string, scrub bool) (journal.Check, error) {
	w := g.Space
	if scrub && w.tree.Exists() {
		if err := w.scrub(ctx, g.Place); err != nil {
			return journal.Check{}, err
		}
	}
	check, err := w.runOn(ctx, g.Place, command, changed)
	if err != nil || !cannotRun(check) {
		return check, err
	}
	// The command is not there. That is the work's fault unless it was not there before either.
	base := g.Place.Base
	if g.Clean || base.Commit == "" {
		base = w.run.Base
	}
	before := check
	if base.Tree != g.Place.Files.Tree {
		before, err = w.runOn(ctx, Place{Files: base, Built: true}, command, changed)
	}
	if cannotRun(before) {
		check.Colour = journal.CannotRun
	}
	return check, err
}

func (w *Workspace) scrub(ctx context.Context, p Place) error {
	p.Built = false
	if err := w.enter(ctx, p, false); err != nil {
		return err
	}
	if err := w.forgetBuild(); err != nil {
		return err
	}
	return w.tree.Scrub(ctx)
}

func (w *Workspace) runOn(ctx context.Context, p Place, command string, changed []string) (journal.Check, error) {
	if err := w.enter(ctx, p, false); err != nil {
		return journal.Check{}, err
	}
	w.touch()
	return w.shell(ctx, command, "gate", changed)
}

func cannotRun(c journal.Check) bool { return !c.TimedOut && (c.Exit == 126 || c.Exit == 127) }

// proved finds the job's earlier green run of the command on the same tree, which is never repeated.
func (r *Run) proved(job journal.JobID, gate journal.Gate, command string) (journal.Check, bool) {
	for _, earlier := range r.Job(job).Gates {
		if earlier.Tree != gate.Tree || gate.Clean && !earlier.Clean {
			continue
		}
		green := func(c journal.Check) bool { return c.Command == command && c.Colour == journal.Green }
		if i := slices.IndexFunc(earlier.Checks, green); i >= 0 {
			return earlier.Checks[i], true
		}
	}
	return journal.Check{}, false
}

// Distinct joins lists of commands, without blanks and repeats.
func Distinct(lists ...[]string) []string {
	var all []string
	for _, command := range slices.Concat(lists...) {
		if command = strings.TrimSpace(command); command != "" && !slices.Contains(all, command) {
			all = append(all, command)
		}
	}
	return all
}

// Trouble says in one line why the gate is not green.
func Trouble(gate *journal.Gate) string {
	for _, check := range slices.Backward(gate.Checks) {
		if check.Colour == gate.Colour {
			return check.String()
		}
	}
	return ""
}

func describeGate(gate *journal.Gate) string {
	switch {
	case len(gate.Checks) == 0:
		return ""
	case gate.Colour == journal.Red:
		return "gate red: " + Trouble(gate)
	case gate.Colour != journal.Green:
		return "gate unverified: " + Trouble(gate)
	}
	var commands []string
	for _, check := range gate.Checks {
		command := plain.Line(check.Command, 80)
		if check.Flaked != nil {
			command += " (flaky: it was red at first)"
		}
		commands = append(commands, command)
	}
	return "gate green: " + strings.Join(commands, "; ")
}

// WasRed is the step that tries a gate on the files from before the run. It uses a clean
// checkout, since what a member left in its own could make the base look broken.
func (w *Workspace) WasRed(ctx context.Context, command string, changed []string) (bool, error) {
	only := []string{command}
	event, err := w.run.Scope(journal.Baseline).On(command).Gate(ctx, "gate", Gates{
		Commands: only, Tolerated: only, Space: w, Place: Place{Files: w.run.Base, For: changed}, Clean: true,
	})
	return err == nil && event.Gate.Colour == journal.RedBefore, err
}
