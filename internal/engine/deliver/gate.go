package deliver

import (
	"context"
	"slices"

	"agent-team/internal/engine"
	"agent-team/internal/engine/check"
	"agent-team/internal/fail"
	"agent-team/internal/git"
	"agent-team/internal/journal"
)

// candidate is a snapshot that contains the work, and that is about to be written to the user's files or committed.
type candidate struct {
	files git.Snapshot
	// onto is the same files without the work.
	onto git.Snapshot
	// news is the message for the user if checking these files means running commands, or "" for no message.
	news string
}

// verdict is the outcome of checking a candidate.
type verdict struct {
	check.Outcome
	pass   check.Pass
	passed bool
	// waited says that the check had to run commands, so the user's files may have changed meanwhile.
	waited bool
}

// check checks a candidate, and returns the check.Pass without which it cannot be written, committed or pushed.
func (dv *Deliverer) check(ctx context.Context, a application, c candidate) (verdict, error) {
	subject := check.Subject{Job: journal.Integration, Files: c.files, Work: a.work, Onto: c.onto, Of: a.result.Snapshot}
	known, err := dv.checks.Knows(ctx, subject)
	if err == nil && !known {
		err = dv.refs.Keep(ctx, "combined", c.files)
	}
	if err == nil && !known && c.news != "" {
		err = dv.note(c.news)
	}
	if err != nil {
		return verdict{}, err
	}
	outcome, err := dv.checks.Check(ctx, subject)
	if err != nil {
		return verdict{}, err
	}
	v := verdict{Outcome: outcome, waited: !known}
	waived := a.waiver(outcome)
	if outcome.IsUntested() && !waived.Untested {
		waived.Untested, err = dv.wasNeverTested(ctx, a.result)
	}
	v.pass, v.passed = outcome.Pass(waived)
	return v, err
}

// wasNeverTested reports whether the result is itself untested, though it has no doubt. An earlier release did not
// count one on which no command ran as unverified. Its report said that none ran, so it can still be applied.
// A result that needed no test is different: source that a reconciler or a hook adds to it is not let through.
func (dv *Deliverer) wasNeverTested(ctx context.Context, result journal.Result) (bool, error) {
	if len(result.Gates) > 0 {
		return false, nil
	}
	return dv.checks.NeedsTests(ctx, result.Snapshot)
}

// waiver returns the reasons for being unverified that the user accepts by asking for this application. A run never
// delivers an unverified result without being asked.
func (a application) waiver(outcome check.Outcome) check.Waiver {
	tolerated := a.result.Tolerated
	for _, earlier := range a.unverified {
		tolerated = slices.Concat(tolerated, earlier.Result.Tolerated)
	}
	switch {
	// Some subtasks alone have never been checked, so the user could not know that they are unverified. They are
	// applied anyway, with a warning.
	case a.part != "":
		return outcome.NeededWaiver()
	// A follow-up of an unverified run is verified itself only if the user had taken that run's result.
	case a.result.Doubt != "" || len(a.unverified) > 0:
		return check.Waiver{RedBefore: tolerated, CannotRun: true, Untested: true}
	}
	return check.Waiver{}
}

// withOutput adds a hint to the halt: where the failed command's output is or, for a secret, how to have it
// removed.
func (dv *Deliverer) withOutput(halt *engine.Halt, v verdict) *engine.Halt {
	if v.Leaks() && dv.result() != nil {
		return halt.With(engine.FollowHint(dv.start.Run, "take the secret out", "to have it taken out"))
	}
	if culprit, ok := v.Culprit(); ok {
		return halt.With(dv.log.OutputHint("its output", culprit.Log))
	}
	return halt
}

// refusal says why the user's files were not written. edited says that the user has changed them since the run began.
func (dv *Deliverer) refusal(a application, v verdict, edited bool) *engine.Halt {
	with := ""
	if v.Leaks() && a.part == "" {
		return dv.withOutput(dv.notApplied("%s", v.Trouble()), v)
	}
	if edited {
		with = "together with your own edits "
	}
	halt := dv.withOutput(dv.notApplied("%s%s", with, v.Trouble()), v)
	culprit, isCommand := v.Culprit()
	isNew := isCommand && a.part == "" && !slices.Contains(a.result.Gates, culprit.Command)
	// Neither the user's edits nor the work are at fault, so no model can help.
	if culprit.Colour == journal.CannotRun && !isNew {
		return halt.Offer(dv.again(a), "install what that command needs, then")
	}
	if edited {
		halt = halt.Offer(dv.again(a), "mend or set aside those edits, then")
	}
	if a.part != "" {
		return halt.Hint("to have the work mended, take the run to its end: team status %s", dv.start.Run)
	}
	if v.IsUntested() {
		return halt.Hint("%s", NameTests)
	}
	if !isNew {
		return halt.Offer(fail.Reconcile.On(dv.start.Run), "to have it mended, gated and verified")
	}
	if culprit.Colour != journal.CannotRun {
		halt = halt.With(engine.FollowHint(dv.start.Run, "make the gates pass", "to have the work mended"))
	}
	return halt.Offer(dv.again(a), "that gate is new since the run; mend it or take it out of team.json, then")
}

// NameTests is the hint that tells the user how to name the test command, when none of the project's tests ran.
const NameTests = `name the command that runs them in .team/team.json, as {"project": {"gates": {"subtask": "COMMAND"}}}, ` +
	"then: team trust"
