package workspace

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/sanitize"
)

// Gates are commands to run on one tree.
type Gates struct {
	Commands  []string
	Tolerated []string // those that were red before the run, and are not held against the work
	Guess     string   // one that nobody asked for, and that is left out if it cannot run or was red before
	Space     *Workspace
	Place     Place
	Clean     bool // first remove all that a member may have left, ignored files too
	WithFound bool // also run the tests that the run finds for the folders that the work touches

	InForce bool         // a result from before the commands changed does not stand
	Again   engine.Again // the results that a resume runs again

	Paths map[string]roster.Paths // of the commands that run only when the work touches them
	// WasRed, when set, is asked whether to tolerate a red command after all.
	WasRed func(ctx context.Context, command string, changed []string) (bool, error)
}

// Gate is a step that runs the gates, as far as the first red one, and puts the workspace back.
func Gate(ctx context.Context, s engine.Scope, g Gates) (*journal.Gate, error) {
	inputs := []string{g.Place.Files.Tree}
	if g.InForce {
		inputs = append(inputs, g.Commands...)
	}
	return engine.Step[*journal.Gate]{
		Name: "gate", Inputs: inputs, Again: g.Again,
		Do: func(engine.Scope) (journal.Event, error) {
			stillRed := func(state *runstate.State) *journal.Gate { return state.StillRed(s.Job, g.Place.Files.Tree) }
			if gate := engine.Look(s.Run, stillRed); gate != nil {
				return journal.Event{Type: journal.Gated, Gate: gate, Text: "the files are the same, so the gate is still red"}, nil
			}
			gate, err := g.Try(ctx)
			if _, halted := errors.AsType[*engine.Halt](err); err == nil || halted {
				err = cmp.Or(g.Space.Restore(ctx, g.Place), err)
			}
			event := journal.Event{Type: journal.Gated, Gate: gate, Text: describeGate(gate)}
			if check, failed := troubleOf(gate); failed {
				event.Detail = g.Space.pool.outputOf(check)
			}
			return event, err
		},
		Result: func(event journal.Event) *journal.Gate { return event.Gate },
	}.Take(s)
}

// LastCheck is what stands between work and its delivery: every gate now in force, on exactly these files, in a
// clean checkout. It runs nothing when known, an earlier gate, is that already. Other gates may be of a time
// when the roster or the plan asked for less, since a resume does not gate earlier attempts again.
func LastCheck(ctx context.Context, s engine.Scope, g Gates, known *journal.Gate) (*journal.Gate, error) {
	g.Clean, g.InForce = true, true
	covered, err := g.coveredBy(ctx, known)
	if err != nil || covered {
		return known, err
	}
	return Gate(ctx, s, g)
}

func (g Gates) coveredBy(ctx context.Context, known *journal.Gate) (bool, error) {
	if known == nil || !known.Clean || known.Tree != g.Place.Files.Tree {
		return false, nil
	}
	missing := slices.DeleteFunc(slices.Clone(g.Commands), func(command string) bool {
		return command == g.Guess || slices.ContainsFunc(known.Checks, func(c journal.Check) bool { return c.Command == command })
	})
	if len(missing) == 0 {
		return true, nil
	}
	changed, err := g.Space.changed(ctx, g.Place)
	return !slices.ContainsFunc(missing, func(command string) bool { return !g.Skips(command, changed) }), err
}

// Try runs the gates without making a step of it, and leaves the workspace as they left it.
// A red command that the environment is to blame for gives a *Halt.
func (g Gates) Try(ctx context.Context) (*journal.Gate, error) {
	w := g.Space
	g.Place.Built = true
	gate := &journal.Gate{Tree: g.Place.Files.Tree, Clean: g.Clean, Colour: journal.Green}
	if len(g.Commands) == 0 && !g.WithFound {
		return gate, nil
	}
	commands, changed, err := g.Due(ctx)
	if err != nil {
		return gate, err
	}
	known, redAhead := w.pool.ahead.checksOfMerge(ctx, g)
	for _, command := range commands {
		if check, proved := w.pool.proved(w.job, *gate, command); proved {
			known[command] = check
		}
	}
	together, err := g.sideBySide(ctx, commands, changed, known)
	if err != nil {
		return gate, err
	}
	scrub := g.Clean && !together.goesOn
	for _, command := range commands {
		check, done := known[command]
		if !done {
			if check, err = g.judge(ctx, gateRun{g, command, changed, scrub}); err == nil {
				err = together.explain(g, &check)
			}
			if err != nil {
				return gate, err
			}
			scrub = false
		}
		if command == redAhead.Command && check.Colour == journal.Green && check.Flaked == nil {
			check.Flaked = &redAhead
		}
		if command == g.Guess && (check.Colour == journal.CannotRun || check.Colour == journal.RedBefore) {
			const text = "the squad's bundled acceptance command cannot run here, or was red before, so it is left out"
			if err := w.run.AppendOnce(journal.Event{Type: journal.Warned, Key: "guess-left-out", Text: text}); err != nil {
				return gate, err
			}
			continue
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

// Due returns the commands that the gates would run, and the work's files.
func (g Gates) Due(ctx context.Context) (commands, changed []string, err error) {
	if changed, err = g.Space.changed(ctx, g.Place); err != nil {
		return nil, nil, err
	}
	commands = slices.DeleteFunc(slices.Clone(g.Commands), func(command string) bool { return g.Skips(command, changed) })
	if g.WithFound {
		commands, err = g.Space.project.withFound(ctx, commands, g.Place.Files, changed)
	}
	return commands, changed, err
}

// Skips reports whether the command is scoped to paths that the changed files do not touch.
func (g Gates) Skips(command string, changed []string) bool {
	return g.Paths[command] != nil && !g.Paths[command].Match(changed)
}

// judge runs one command, and lets it be red only when nothing but the work is to blame.
func (g Gates) judge(ctx context.Context, run gateRun) (journal.Check, error) {
	if g.Space.early {
		result, err := run.once(ctx, false)
		return result.Check, err
	}
	check, err := run.withRetries(ctx)
	if err != nil || check.Colour == journal.Green || check.Setup || g.Space.trial != nil {
		return check, err
	}
	if check.Colour == journal.CannotRun && run.command == g.Guess {
		return check, nil
	}
	if check.Colour == journal.CannotRun { // it costs no rework either, but there may be a cause to name
		return check, run.excuse(ctx, check, true)
	}
	named := slices.Contains(g.Space.run.Options.Tests, run.command) // the user wants it green, whatever it was
	tolerated := !named && slices.Contains(g.Tolerated, run.command)
	if !named && !tolerated && g.WasRed != nil {
		if tolerated, err = g.WasRed(ctx, run.command, run.changed); err != nil {
			return check, err
		}
		if !tolerated && g.Space.holdsRefusedCopy() { // which that look at the base has only now shown
			return g.judge(ctx, run)
		}
	}
	if !g.Place.ExpectRed {
		err = run.excuse(ctx, check, tolerated)
	}
	if tolerated {
		check.Colour = journal.RedBefore
	}
	return check, err
}

// base is the files without the work that the gates are run on.
func (g Gates) base() git.Snapshot {
	if g.Clean || g.Place.Base.Commit == "" {
		return g.Space.run.Base
	}
	return g.Place.Base
}

// proved finds an earlier green run of the command on the same tree, which is never repeated.
// It is the job's own or, in a clean checkout, anybody's.
func (pool *Pool) proved(job journal.JobID, gate journal.Gate, command string) (journal.Check, bool) {
	gates := pool.run.Job(job).Gates
	if gate.Clean {
		gates = engine.Look(pool.run, func(s *runstate.State) []journal.Gate { return s.CleanGates })
	}
	for _, earlier := range gates {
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

// Trouble says in one line why the gate is not green.
func Trouble(gate *journal.Gate) string {
	if check, failed := troubleOf(gate); failed {
		return check.String()
	}
	return ""
}

// troubleOf returns the command that gave the gate its colour, unless that is green.
func troubleOf(gate *journal.Gate) (journal.Check, bool) {
	for _, check := range slices.Backward(gate.Checks) {
		if check.Colour == gate.Colour && check.Colour != journal.Green {
			return check, true
		}
	}
	return journal.Check{}, false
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
		command := sanitize.Line(check.Command, 80)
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
	gate, err := Gate(ctx, w.run.Scope(journal.Baseline).On(command), Gates{
		Commands: only, Tolerated: only, Space: w, Place: Place{Files: w.run.Base, For: changed}, Clean: true,
	})
	return err == nil && gate.Colour == journal.RedBefore, err
}
