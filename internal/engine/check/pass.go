package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"agent-team/internal/git"
	"agent-team/internal/journal"
)

// Outcome is the result of all the commands and scripts that a tree must pass before it is delivered.
type Outcome struct {
	gate *journal.Gate
	// defect is the first finding whose script keeps the tree from being delivered, or nil.
	defect *Tried
	// untested says that the project has tests and the work changes its source, but no test was run.
	untested bool
	leftOut  []string
}

// Check runs every command and script that the subject must pass, and records the results. It reuses those on
// record.
func (c *Checker) Check(ctx context.Context, subject Subject) (Outcome, error) {
	if !subject.Work.delivers() || subject.Base.Commit != "" {
		return Outcome{}, errors.New("a fault in team itself: only the whole work or a part can be delivered")
	}
	o, _, err := c.orderFor(ctx, subject)
	if err != nil {
		return Outcome{}, err
	}
	gate := c.onRecord(o)
	if gate == nil {
		event, err := c.eventFor(ctx, o)
		if err == nil && len(o.commands)+len(o.leaks) > 0 {
			event.Job = subject.Job
			_, err = c.log.Append(event)
		}
		if err != nil {
			return Outcome{}, err
		}
		gate = event.Gate
	}
	if gate.Colour == journal.Red {
		return Outcome{gate: gate}, nil
	}
	tried, err := c.Scripts(ctx, subject)
	if err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{gate: gate, leftOut: c.leftOut(o, gate)}
	if i := slices.IndexFunc(tried, Tried.Stands); i >= 0 {
		outcome.defect = &tried[i]
	}
	outcome.untested, err = c.isUntested(ctx, o, gate)
	return outcome, err
}

// leftOut returns the reason for each detected linter that applies to this work, but is not part of the gate.
func (c *Checker) leftOut(o order, gate *journal.Gate) (reasons []string) {
	for _, found := range c.trees.Project.FoundSoFar() {
		switch {
		case !found.IsCheck || !o.reach.Calls(found.Test) || slices.Contains(gate.Ran(), found.Test.Run):
		case found.Failed != nil:
			reasons = append(reasons, found.Why)
		case gate.Colour != journal.Red:
			reasons = append(reasons, journal.Quote(found.Test.Run)+" does not pass without the change either")
		}
	}
	return reasons
}

// LeftOut returns the reason for each of the project's linters that was not used to judge the tree.
func (o Outcome) LeftOut() []string { return o.leftOut }

// IsUntested reports whether the project has tests, and none has run on a change to its source.
func (o Outcome) IsUntested() bool { return o.untested }

// Untested is the reason that the user is given when IsUntested is true.
const Untested = "the project has tests, and none ran on this change"

// Knows reports whether every result that Check needs for the subject is on record, so that it would run nothing.
func (c *Checker) Knows(ctx context.Context, subject Subject) (bool, error) {
	o, list, err := c.orderFor(ctx, subject)
	if err != nil || len(o.commands) > 0 && c.onRecord(o) == nil {
		return false, err
	}
	return !slices.ContainsFunc(list.Scripts, func(s Script) bool { return c.remembered(subject, s) == nil }), nil
}

// Gate is how the tree's commands came out.
func (o Outcome) Gate() journal.Gate { return *o.gate }

// Trouble says in one line why the tree is not verified, or is "".
func (o Outcome) Trouble() string {
	switch {
	case o.defect != nil && o.defect.Now.Is(journal.Reproduced):
		return fmt.Sprintf("the script of finding %s shows its defect", o.defect.Name())
	case o.defect != nil:
		return fmt.Sprintf("the script of finding %s no longer passes: %s", o.defect.Name(), o.defect.Now.Why)
	case o.gate.Colour != journal.Green:
		return fmt.Sprintf("the gate is %s: %s", o.gate.Colour, o.gate.Trouble())
	case o.untested:
		return Untested
	}
	return ""
}

// Culprit returns the command that keeps the tree from being verified. It returns false if there is none, or if the
// cause is a finding's script.
func (o Outcome) Culprit() (journal.Check, bool) {
	if o.defect != nil {
		return journal.Check{}, false
	}
	return o.gate.Culprit()
}

// Leaks reports whether the tree adds a secret.
func (o Outcome) Leaks() bool {
	culprit, _ := o.Culprit()
	return len(culprit.Leaks) > 0
}

// Pass allows one tree into the user's files, a commit or a push. The zero Pass allows none.
type Pass struct{ tree string }

// Allows returns an error unless the pass is for exactly these files.
func (p Pass) Allows(files git.Snapshot) error {
	if p.tree == "" || p.tree != files.Tree {
		return fmt.Errorf("a fault in team itself: the tree %.12s was about to be delivered without its check", files.Tree)
	}
	return nil
}

// Waiver lists the reasons for being unverified that the user has agreed to overlook. The zero Waiver lists none.
// It is the only way to deliver a tree whose check is not green. It never covers a command that the work made red,
// a secret, or a script that shows its defect.
type Waiver struct {
	// RedBefore lists the commands that may be red, provided that they are red without the work too.
	RedBefore []string
	// CannotRun allows commands that cannot run, provided that they cannot run without the work either.
	CannotRun bool
	// Untested allows a change on which no test has run.
	Untested bool
}

// Pass returns the Pass for the tree, if it has passed every command and script apart from what waived allows.
func (o Outcome) Pass(waived Waiver) (Pass, bool) {
	if o.gate == nil || o.defect != nil || o.untested && !waived.Untested {
		return Pass{}, false
	}
	for _, check := range o.gate.Checks {
		switch {
		case check.Colour == journal.Green:
		case check.Colour == journal.RedBefore && slices.Contains(waived.RedBefore, check.Command):
		case check.Colour == journal.CannotRun && waived.CannotRun:
		default:
			return Pass{}, false
		}
	}
	return Pass{o.gate.Tree}, true
}

// NeededWaiver returns the Waiver that overlooks every reason why this outcome is unverified. A caller that uses it
// must tell the user those reasons.
func (o Outcome) NeededWaiver() Waiver {
	cannotRun := len(o.gate.Commands(journal.CannotRun)) > 0
	return Waiver{RedBefore: o.gate.Commands(journal.RedBefore), CannotRun: cannotRun, Untested: o.untested}
}
