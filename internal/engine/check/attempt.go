package check

import (
	"cmp"
	"context"
	"slices"

	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
)

// manner is how one attempt at a check differs from another.
type manner struct {
	alone   bool   // no other gate runs beside its commands
	install bool   // it runs the installs that a copy of the owner's folder would stand in for
	putBack bool   // what a command changes in the tree's files is undone before the next
	watch   string // a file to look for once the commands have run

	earlier map[string]journal.Check // by command, how it first failed on these files
}

// attempt is one run of a list from the top, in one clean checkout.
type attempt struct {
	results []result
	copied  []string // the installs that a copy stood in for
	edited  bool     // a command changed the tree's files, and another ran on them
	watched bool     // the file to look for was there
}

// result is how one command of an attempt ended.
type result struct {
	workspace.Result
	rule  Rule
	fault *workspace.Fault // that its output points at
	added bool             // a test that the work added has failed, which no second run can take back
}

// attempt runs the order's commands, as far as the first that the work is to blame for.
func (c *Checker) attempt(ctx context.Context, o order, how manner) (attempt, error) {
	checkout, err := c.checkout(ctx, o, how)
	if err != nil {
		return attempt{}, err
	}
	defer checkout.Release()
	if broken := checkout.BrokenSetup; broken != nil {
		fault, err := checkout.Diagnose(ctx, *broken)
		return attempt{results: []result{{Result: workspace.Result{Check: *broken}, rule: Binding, fault: fault}}}, err
	}
	a := attempt{copied: checkout.Copied()}
	for i := range o.commands {
		if i > 0 && checkout.Edited(ctx) {
			a.edited = true
			if how.putBack {
				err = checkout.PutBackEdits(ctx)
			}
		}
		if err != nil {
			return a, err
		}
		r, err := c.runOne(ctx, checkout, o, i, how)
		if err != nil {
			return a, err
		}
		a.results = append(a.results, r)
		if r.Colour == journal.Red {
			break
		}
	}
	a.watched = how.watch != "" && checkout.Has(how.watch)
	return a, nil
}

func (c *Checker) checkout(ctx context.Context, o order, how manner) (*workspace.Checkout, error) {
	places := o.places()
	if o.prepared != nil && !how.install && c.trees.HasPrepared(o.job, *o.prepared) {
		places = slices.Insert(places, 0, *o.prepared)
	}
	if how.install { // it is only a guess that the install helps, so its failure stops nothing
		places[len(places)-1].ExpectRed = true
	}
	return c.trees.Checkout(ctx, workspace.Order{Job: o.job, Places: places, Install: how.install})
}

// runOne runs the order's nth command, and gives it its colour.
func (c *Checker) runOne(ctx context.Context, checkout *workspace.Checkout, o order, n int, how manner) (r result, err error) {
	command := o.commands[n]
	run := workspace.Command{
		Text: cmp.Or(o.narrowed[command.Run], command.Run), Alone: how.alone, Changed: o.changed, JUnit: command.JUnit,
	}
	if o.isProbe() {
		run.Aside = "on other files, to see what the tests prove"
	}
	watchesEdits := command.IsCheck && !checkout.Edited(ctx)
	r.Result, err = checkout.Run(ctx, run)
	if err != nil {
		return r, err
	}
	r.Command, r.From, r.rule = command.Run, command.From, command.Rule
	r.Rewrites = r.Colour == journal.Green && watchesEdits && checkout.Edited(ctx)
	wantsTests := o.needsTests || command.Rule == Binding && o.purpose == ofWork
	if r.Rewrites || wantsTests && r.Tests.TestedNothing() {
		r.Colour = journal.Red
	}
	if r.Rewrites { // the commands after it are to see the files as they would be delivered
		err = checkout.PutBackEdits(ctx)
	}
	if err == nil && (r.Exit != 0 || r.TimedOut || how.watch != "") && o.purpose != ofBrokenOne {
		r.fault, err = checkout.Diagnose(ctx, r.Check)
	}
	if err == nil && r.Colour != journal.Green {
		err = c.compare(ctx, o, n, &r, how.earlier[command.Run])
	}
	return r, err
}

// trouble returns the last command that ran and failed, if there is one. On the base that includes one with named
// failures, since they would excuse the same in the work.
func (a attempt) trouble(o order) (result, bool) {
	for _, r := range slices.Backward(a.results) {
		isRed := r.Colour == journal.Red || r.Colour == journal.RedBefore
		if isRed || o.purpose == ofBase && len(r.Tests.OldFailures()) > 0 {
			return r, true
		}
	}
	return result{}, false
}

// of returns how the command last ended. One that was not reached has no colour.
func (a attempt) of(command string) result {
	for _, r := range slices.Backward(a.results) {
		if r.Command == command {
			return r
		}
	}
	return result{}
}

// isLeftOut reports whether the command was a guess that has turned out to say nothing about the work.
func (r result) isLeftOut() bool {
	return r.rule == Guess && (r.Colour == journal.CannotRun || r.Colour == journal.RedBefore)
}

// gate sums the attempt up. Red outweighs a command that cannot run, and that outweighs one that was red before.
func (a attempt) gate(o order) *journal.Gate {
	weights := []journal.Colour{journal.Green, journal.RedBefore, journal.CannotRun, journal.Red}
	gate := &journal.Gate{Tree: o.place.Files.Tree, Key: o.key, Colour: journal.Green}
	for _, r := range a.results {
		if r.isLeftOut() {
			continue
		}
		gate.Checks = append(gate.Checks, r.Check)
		if slices.Index(weights, r.Colour) > slices.Index(weights, gate.Colour) {
			gate.Colour = r.Colour
		}
	}
	if gate.Colour != journal.Green {
		gate.Key += o.rules()
	} else if len(gate.OldFailures()) > 0 {
		gate.Key += o.excuses()
	}
	return gate
}
