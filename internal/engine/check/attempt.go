package check

import (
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
		return attempt{results: []result{{workspace.Result{Check: *broken}, Binding, fault}}}, err
	}
	a := attempt{copied: checkout.Copied()}
	for i, command := range o.commands {
		if i > 0 && checkout.Edited(ctx) {
			a.edited = true
			if how.putBack {
				err = checkout.PutBackEdits(ctx)
			}
		}
		r := result{rule: command.Rule}
		if err == nil {
			r.Result, err = checkout.Run(ctx, c.commandOf(o, command, how))
		}
		r.From = command.From
		if err == nil && (r.Colour != journal.Green || how.watch != "") && o.purpose != ofBrokenOne {
			r.fault, err = checkout.Diagnose(ctx, r.Check)
		}
		if err == nil && r.Colour != journal.Green {
			r.Colour, err = c.compare(ctx, o, i, r.Check)
		}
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
	places := append(slices.Clone(o.via), o.place)
	if o.prepared != nil && !how.install && c.trees.HasPrepared(o.job, *o.prepared) {
		places = slices.Insert(places, 0, *o.prepared)
	}
	if how.install { // it is only a guess that the install helps, so its failure stops nothing
		places[len(places)-1].ExpectRed = true
	}
	return c.trees.Checkout(ctx, workspace.Order{Job: o.job, Places: places, Install: how.install})
}

func (c *Checker) commandOf(o order, command Command, how manner) workspace.Command {
	run := workspace.Command{Text: command.Run, Alone: how.alone, Changed: o.changed}
	if o.isProbe() {
		run.Aside = "on other files, to see what the tests prove"
	}
	return run
}

// trouble returns the last command that ran and failed, if there is one.
func (a attempt) trouble() (result, bool) {
	for _, r := range slices.Backward(a.results) {
		if r.Colour == journal.Red || r.Colour == journal.RedBefore {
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
	}
	return gate
}
