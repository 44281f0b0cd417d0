package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"agent-team/internal/git"
	"agent-team/internal/journal"
)

// Outcome is how a tree that is on its way to the user has fared with all that is due.
type Outcome struct {
	gate     *journal.Gate
	defect   *Tried // the first script that stands against it
	untested bool   // the project has tests and its source has changed, but none was run
	leftOut  []string
}

// Check runs all that is due on the subject and not known yet, and records it.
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

// leftOut says of each check that the project declares for this work, and that has no part in the gate, why not.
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

// LeftOut says why each of the project's checks that was not held against the tree is left out.
func (o Outcome) LeftOut() []string { return o.leftOut }

// IsUntested reports whether the project has tests, and none has run on a change to its source.
func (o Outcome) IsUntested() bool { return o.untested }

// Untested is the doubt about such a tree.
const Untested = "the project has tests, and none ran on this change"

// Knows reports whether Check would run nothing on the subject.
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

// Culprit returns the command that Trouble is about, unless that is a script.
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

// Waiver names the doubts that the user knows of, and takes the work with. The zero Waiver names none.
// It is the one exception to a green check, and never covers a red command, a secret, or a script that shows
// its defect.
type Waiver struct {
	RedBefore []string // the commands that may be red, if they are red on the base too
	CannotRun bool     // a command may be missing, if it is missing on the base too
	Untested  bool     // no test need have run
}

// Pass returns the tree's pass, if it has passed all that is due but for what is waived.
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

// Doubts is the waiver that the outcome needs, for a caller who tells the user of them.
func (o Outcome) Doubts() Waiver {
	cannotRun := len(o.gate.Commands(journal.CannotRun)) > 0
	return Waiver{RedBefore: o.gate.Commands(journal.RedBefore), CannotRun: cannotRun, Untested: o.untested}
}
