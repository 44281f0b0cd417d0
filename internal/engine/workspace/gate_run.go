package workspace

import (
	"context"
	"errors"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
)

// gateRun is one command of the gates, which may have to be run several times before its colour is known.
type gateRun struct {
	Gates
	command string
	changed []string
	scrub   bool // begin each time from a clean checkout
}

// withRetries gives a command that fails its further tries, each on the files as the first found them.
func (g gateRun) withRetries(ctx context.Context) (journal.Check, error) {
	first, err := g.withoutCompany(ctx)
	if err == nil && first.Colour != journal.Green && !first.Setup {
		first, err = g.withInstall(ctx, first)
	}
	if err != nil || first.Colour != journal.Red || first.Setup || g.Place.ExpectRed {
		return first, err
	}
	for range g.Space.run.Roster.Rules.GateRetries {
		if again, err := g.once(ctx, false); err != nil || again.Colour == journal.Green {
			again.Flaked = &first
			return again.Check, err
		}
	}
	return first, nil
}

// withoutCompany runs the command and, if it is red, again without whoever may have been in its way:
// other gates, and then each worker that could be holding its port.
func (g gateRun) withoutCompany(ctx context.Context) (journal.Check, error) {
	w := g.Space
	portTaken := func(result shellResult) bool { return portWords.MatchString(w.pool.LogOf(result.Check)) }
	first, err := g.once(ctx, false)
	if err != nil || first.Colour != journal.Red || first.Setup {
		return first.Check, err
	}
	if crowded := first.gate && !g.Place.ExpectRed; !crowded && !portTaken(first) {
		return first.Check, nil
	}
	again, err := g.once(ctx, true)
	for err == nil && again.Colour == journal.Red && again.worker != nil && portTaken(again) {
		if err := g.awaitWorker(ctx, again.worker); err != nil {
			return again.Check, err
		}
		again, err = g.once(ctx, true)
	}
	if err != nil || again.Colour != journal.Green {
		return again.Check, err
	}
	again.Flaked = &first.Check
	return again.Check, w.pool.takeTurnsAfter(first.Check)
}

// takeTurnsAfter is for a command that was red only beside other work.
func (pool *Pool) takeTurnsAfter(red journal.Check) error {
	return pool.run.AppendOnce(journal.Event{
		Type: journal.Warned, Key: takeTurnsKey,
		Text: red.Quoted() + " was red beside other work and is green alone, so gates take turns from now on; " +
			`to avoid that, have the tests listen on $TEAM_PORT, or declare the gate "exclusive"`,
	})
}

func (g gateRun) awaitWorker(ctx context.Context, ended <-chan struct{}) error {
	w := g.Space
	if err := w.run.Say(journal.Noted, w.job, "the gate's port is taken: waiting for a worker, which may be holding it"); err != nil {
		return err
	}
	select {
	case <-ended:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

const takeTurnsKey = "take-turns"

// takesTurns reports whether the run has seen that its gates disturb each other.
func (pool *Pool) takesTurns() bool {
	_, seen := pool.run.Finished(takeTurnsKey)
	return seen
}

// withInstall is for a command that failed before any change, where a copy of the owner's folder stood in for an install.
// That folder may be out of date, or the install may do more than fill it. If it helps, the whole run installs.
func (g gateRun) withInstall(ctx context.Context, failed journal.Check) (journal.Check, error) {
	w := g.Space
	if g.Place.Files.Tree != w.project.untouched().Tree || g.Place.Probe || failed.TimedOut {
		return failed, nil
	}
	setup, err := w.setupFor(ctx, g.Place)
	record := w.readBuild()
	copied := slices.DeleteFunc(setup, func(command string) bool { return !record.state(command).Copied })
	if err != nil || len(copied) == 0 {
		return failed, err
	}
	g.Place.ExpectRed, w.installs = true, true
	again, err := g.once(ctx, false)
	if w.installs = false; err != nil {
		return failed, err
	}
	if again.Colour != journal.Green {
		return failed, w.scrub(ctx, g.Place) // so that the copy is back for the next command
	}
	for _, command := range copied {
		err = errors.Join(err, w.run.AppendOnce(journal.Event{
			Type: journal.Noted, Key: mustInstallKey(command),
			Text: "a copy of what you have installed does not pass " + failed.Quoted() + ", so each worktree runs " + quote(command),
		}))
	}
	return again.Check, err
}

func mustInstallKey(command string) string { return "must-install/" + engine.Digest(command) }

// mustInstall reports whether the run has seen that a copy of the owner's folder cannot stand in for the command.
func (pr *Project) mustInstall(command string) bool {
	_, seen := pr.run.Finished(mustInstallKey(command))
	return seen
}

// holdsRefusedCopy reports whether the worktree still relies on such a copy.
func (w *Workspace) holdsRefusedCopy() bool {
	for command, state := range w.readBuild().Setup {
		if state.Copied && w.project.mustInstall(command) {
			return true
		}
	}
	return false
}

// once runs the command on the gates' place.
func (g gateRun) once(ctx context.Context, alone bool) (shellResult, error) {
	w := g.Space
	if g.scrub && w.tree.Exists() {
		if err := w.scrub(ctx, g.Place); err != nil {
			return shellResult{}, err
		}
	}
	result, err := g.on(ctx, g.Place, alone)
	if err != nil || result.Setup || !cannotRun(result.Check) || w.early {
		return result, err
	}
	// The command is not there. That is the work's fault unless it was not there before either.
	before := result
	if base := g.base(); base.Tree != g.Place.Files.Tree {
		before, err = g.on(ctx, Place{Files: base, Built: true, Probe: g.Place.Probe}, alone)
	}
	if cannotRun(before.Check) {
		result.Colour = journal.CannotRun
	}
	return result, err
}

// on runs the command at a place. Where that place's files break the setup, the result is the setup's.
func (g gateRun) on(ctx context.Context, p Place, alone bool) (shellResult, error) {
	w := g.Space
	err := w.Enter(ctx, p)
	if broken, ok := errors.AsType[*brokenSetup](err); ok {
		return shellResult{Check: broken.check}, nil
	}
	if err != nil {
		return shellResult{}, err
	}
	w.Touch()
	command := shellCommand{text: g.command, kind: gateKind, confined: true, alone: alone, changed: g.changed}
	if p.Probe || p.Files.Tree != g.Place.Files.Tree {
		command.aside = "on other files, to see what the tests prove"
	}
	return w.shell(ctx, command)
}

func (w *Workspace) scrub(ctx context.Context, p Place) error {
	if w.pristine && w.at.Tree == p.Files.Tree {
		return nil
	}
	p.Built = false
	if err := w.Enter(ctx, p); err != nil {
		return err
	}
	if err := w.forgetBuild(); err != nil {
		return err
	}
	return w.tree.Scrub(ctx)
}

func cannotRun(c journal.Check) bool { return !c.TimedOut && (c.Exit == 126 || c.Exit == 127) }
