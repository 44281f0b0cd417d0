package deliver

import (
	"context"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
)

// UseRoster has ApplyOnRequest and ApplyPart also run the project's gates in current, with its setup and rules.
func (dv *Deliverer) UseRoster(current *roster.Roster) { dv.current = current }

// addedGates returns the project's gates that concern the result and that it does not list.
func (dv *Deliverer) addedGates(ctx context.Context, result journal.Result) ([]string, error) {
	if dv.current == nil {
		return nil, nil
	}
	if err := dv.run.Mend(dv.current); err != nil {
		return nil, err
	}
	changed, err := dv.run.Changed(ctx, dv.run.Base, result.Snapshot)
	gates := dv.run.Roster.Project.Gates
	scoped := workspace.Gates{Paths: roster.Scopes(gates.Subtask, gates.Integration)}
	all := engine.Distinct(workspace.Texts(gates.Subtask), workspace.Texts(gates.Integration))
	return slices.DeleteFunc(all, func(command string) bool {
		return slices.Contains(result.Gates, command) || scoped.Skips(command, changed)
	}), err
}

func (a application) gates() []string { return slices.Concat(a.result.Gates, a.added) }

// allGreen reports whether every gate has been green on exactly these files, in a clean checkout.
func (dv *Deliverer) allGreen(a application, files git.Snapshot) bool {
	var green []string
	for _, gate := range slices.Concat(dv.run.Job(journal.Integration).Gates, dv.run.Job(journal.Applying).Gates) {
		if gate.Clean && gate.Tree == files.Tree {
			green = append(green, gate.Commands(journal.Green)...)
		}
	}
	return !slices.ContainsFunc(a.gates(), func(command string) bool { return !slices.Contains(green, command) })
}

// gate runs the gates on the user's files as they would be, and returns a *Halt unless those may be written.
func (dv *Deliverer) gate(ctx context.Context, a application, combined git.Snapshot) error {
	if err := dv.run.Keep(ctx, "combined", combined); err != nil {
		return err
	}
	edited := combined.Tree != a.result.Tree
	if edited {
		const together = "your files changed during the run: gating them together with the result"
		if err := dv.run.Say(journal.Noted, journal.Integration, together); err != nil {
			return err
		}
	}
	gate, passed, err := dv.runGates(ctx, a, combined)
	if err != nil || passed {
		return err
	}
	return dv.refusal(a, gate, edited)
}

// runGates runs the gates on files that hold the work, in a clean checkout, and reports whether those may be delivered.
func (dv *Deliverer) runGates(ctx context.Context, a application, files git.Snapshot) (*journal.Gate, bool, error) {
	scope := dv.run.Scope(journal.Integration).In("combined", engine.Look(dv.run, (*runstate.State).Seq))
	gate, err := workspace.Gate(ctx, scope, workspace.Gates{
		Commands: a.gates(), Tolerated: a.result.Tolerated,
		Space: a.space, Place: workspace.Place{Files: files}, Clean: true,
	})
	if err != nil {
		return nil, false, err
	}
	knownDoubt := gate.Colour == journal.CannotRun && a.result.Doubt != ""
	return gate, gate.Colour == journal.Green || gate.Colour == journal.RedBefore || knownDoubt, nil
}

func (dv *Deliverer) refusal(a application, gate *journal.Gate, edited bool) *engine.Halt {
	with := ""
	if edited {
		with = "together with your own edits "
	}
	halt := dv.notApplied("%sthe gate is %s: %s", with, gate.Colour, workspace.Trouble(gate)).
		Hint("its output is in %s", dv.run.Path(gate.LastCheck().Log))
	if edited {
		halt = halt.Hint("mend or set aside those edits, then: %s", dv.command(a))
	}
	isAdded := func(command string) bool { return slices.Contains(a.added, command) }
	if !slices.ContainsFunc(gate.Commands(gate.Colour), isAdded) {
		return halt
	}
	if a.part == "" && gate.Colour == journal.Red {
		halt = halt.Hint(`to have the work mended: team run --after %s "make the gates pass"`, dv.run.Run)
	}
	return halt.Hint("that gate is new since the run; mend it or take it out of team.json, then: %s", dv.command(a))
}
