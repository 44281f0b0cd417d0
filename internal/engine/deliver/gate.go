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

// candidate is a tree that holds the work, and that is about to be written or committed.
type candidate struct {
	files git.Snapshot
	onto  git.Snapshot // the same without the work
	news  string       // what to tell the user if commands must be run for it; "" for nothing
}

// verdict is what the check says of a candidate.
type verdict struct {
	check.Outcome
	pass   check.Pass
	passed bool
	waited bool // commands were run, and the user's files may have changed meanwhile
}

// check is how every way out of a run gets its pass.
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
	v.pass, v.passed = outcome.Pass(a.waiver(outcome))
	return v, nil
}

// waiver is the doubts that the user has asked to take the work with. A run delivers by itself only a result
// that has none.
func (a application) waiver(outcome check.Outcome) check.Waiver {
	switch {
	case a.part != "": // a part has had no check of its own yet, so the user is told afterwards
		return check.Waiver{RedBefore: outcome.Doubts().RedBefore, Untested: true}
	case a.result.Doubt != "":
		return check.Waiver{RedBefore: a.result.Tolerated, CannotRun: true, Untested: true}
	}
	// A result that no command ran on has said so, even one from a release in which that was no doubt.
	return check.Waiver{Untested: len(a.result.Gates) == 0}
}

// withOutput adds to the halt where the output of the command that failed is.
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
	if edited {
		halt = halt.Offer(dv.again(a), "mend or set aside those edits, then")
	}
	if a.part != "" {
		return halt.Hint("to have the work mended, take the run to its end: team status %s", dv.start.Run)
	}
	if v.IsUntested() {
		return halt.Hint("%s", NameTests)
	}
	culprit, isCommand := v.Culprit()
	if !isCommand || slices.Contains(a.result.Gates, culprit.Command) {
		return halt.Offer(fail.Reconcile.On(dv.start.Run), "to have it mended, gated and verified")
	}
	if culprit.Colour != journal.CannotRun {
		halt = halt.With(engine.FollowHint(dv.start.Run, "make the gates pass", "to have the work mended"))
	}
	return halt.Offer(dv.again(a), "that gate is new since the run; mend it or take it out of team.json, then")
}

// NameTests is the cure for a project none of whose tests ran.
const NameTests = `name the command that runs them in .team/team.json, as {"project": {"gates": {"subtask": "COMMAND"}}}, ` +
	"then: team trust"
