package start

import (
	"context"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/project/toolchain"
	"agent-team/internal/roster"
)

// extrasOf lists the commands that init leaves out, without failing, when they do not pass: a member's proposals
// and the project's declared checks.
func extrasOf(survey toolchain.Survey, proposed []journal.Suggestion) (extras []toolchain.Check) {
	for _, s := range proposed {
		if slices.Contains(survey.Commands(), s.Run) {
			continue
		}
		// A saved setup may run unconfined, which a model's must not. So it becomes part of its gate.
		steps := append(slices.Clone(s.Setup), s.Run)
		run := s.Run
		if len(steps) > 1 {
			run = "(" + strings.Join(steps, ") && (") + ")"
		}
		extras = append(extras, toolchain.Check{Dir: ".", Command: roster.Command{Run: run}})
	}
	return append(extras, survey.Checks...)
}

// proveExtras tries each after the setup that the file has or will get.
func (g Group) proveExtras(ctx context.Context, trial *workspace.Trial, extras []toolchain.Check, result *InitResult) error {
	for _, extra := range extras {
		isKnown := func(c initEntry) bool { return c.Key == gatesKey && extra.Command.Equal(c.command()) }
		if slices.ContainsFunc(result.Commands, isKnown) {
			continue
		}
		g.IO.Say("trying %s", journal.Quote(extra.Command.Run))
		setup := engine.Distinct(result.setupFor(extra.Dir), workspace.Texts(extra.Setup))
		proof, err := trial.ProveCheck(ctx, setup, extra.Command.Run)
		if err != nil {
			return err
		}
		if proof.Colour != journal.Green || proof.Tests.TestedNothing() {
			result.add(gatesKey, extra.Command, initSkipped, &proof)
			continue
		}
		for _, command := range extra.Setup {
			result.add(setupKey, command, initProved, nil)
		}
		result.add(gatesKey, extra.Command, initProved, nil)
		result.noteOldFailures(proof)
	}
	return nil
}

// setupFor is the working setup, so far, of the project in dir.
func (r *InitResult) setupFor(dir string) (setup []string) {
	for _, c := range r.Commands {
		applies := !c.command().Scoped() || c.Paths.MayMatch([]string{dir + "/"})
		if c.Key == setupKey && applies && (c.Status == initProved || c.Status == initKept) {
			setup = append(setup, c.Run)
		}
	}
	return setup
}
