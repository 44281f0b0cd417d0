package check

import (
	"cmp"
	"context"
	"slices"

	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
)

// manner holds the options for one attempt at a check. A retry changes them to rule out a cause of failure.
type manner struct {
	// alone makes each command wait until no other gate is running.
	alone bool
	// install runs the package installs, even where a copy of the user's installed packages would normally replace
	// them.
	install bool
	// putBack undoes each command's edits to tracked files before the next command runs.
	putBack bool
	// watch names a file. The attempt notes whether it exists once the commands have run.
	watch string

	// earlier holds, by command, the first failure in an earlier attempt on the same files.
	earlier map[string]journal.Check
}

// attempt is one run of a check's commands, from the first, in one clean checkout.
type attempt struct {
	results []result
	// copied lists the install commands that were skipped, because the user's installed packages were copied
	// instead.
	copied []string
	// edited says that a command changed tracked files, and that it was not the last command to run.
	edited bool
	// watched says that the file named by manner.watch existed at the end.
	watched bool
}

// result is how one command of an attempt ended.
type result struct {
	workspace.Result
	rule Rule
	// fault is the problem with the machine that the command's output suggests, or nil.
	fault *workspace.Fault
	// added says that a test which the work added has failed. Such a failure is never retried as flaky.
	added bool
}

// attempt runs the check's commands in a clean checkout. It stops after the first that is red by the work's fault.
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
	// The install is only tried in case it helps, so its failure must not stop the run.
	if how.install {
		places[len(places)-1].ExpectRed = true
	}
	return c.trees.Checkout(ctx, workspace.Order{Job: o.job, Places: places, Install: how.install})
}

// runOne runs the check's nth command, and decides its colour. If it fails, it is compared with the base.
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
	// The command's edits are undone, so that later commands see the files as they would be delivered.
	if r.Rewrites {
		err = checkout.PutBackEdits(ctx)
	}
	if err == nil && (r.Exit != 0 || r.TimedOut || how.watch != "") && o.purpose != ofBrokenOne {
		r.fault, err = checkout.Diagnose(ctx, r.Check)
	}
	if err == nil && r.Colour != journal.Green {
		err = c.compare(ctx, o, n, &r, how.earlier[command.Run])
	}
	// Only now is it known which failures are old, and the sign of a fault may have come from one of those.
	if err == nil && r.fault != nil && r.Tests.HasOldAndNew() {
		r.fault, err = checkout.Diagnose(ctx, r.Check)
	}
	return r, err
}

// trouble returns the last command that failed, if there is one. In a check of the base, that includes a command
// that counts as green despite failing tests. Those failures would excuse the same ones in the work, so they are
// treated with the same suspicion as a red command.
func (a attempt) trouble(o order) (result, bool) {
	for _, r := range slices.Backward(a.results) {
		isRed := r.Colour == journal.Red || r.Colour == journal.RedBefore
		if isRed || o.purpose == ofBase && len(r.Tests.OldFailures()) > 0 {
			return r, true
		}
	}
	return result{}, false
}

// of returns the command's last result in this attempt. The result is zero if the command was not run.
func (a attempt) of(command string) result {
	for _, r := range slices.Backward(a.results) {
		if r.Command == command {
			return r
		}
	}
	return result{}
}

// isLeftOut reports whether the result is ignored: nobody asked for the command, and it cannot run here or is red
// without the work too.
func (r result) isLeftOut() bool {
	return r.rule == Guess && (r.Colour == journal.CannotRun || r.Colour == journal.RedBefore)
}

// gate combines the attempt's results into one gate, with the worst of their colours. From best to worst, a command
// is green, red on the base too, unable to run, or red.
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
