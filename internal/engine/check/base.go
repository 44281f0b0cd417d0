package check

import (
	"context"
	"slices"

	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
)

// compare gives the order's nth command, which has failed, its colour. That is red unless the base shows otherwise.
// earlier is how it failed in the attempt before this one, or zero.
func (c *Checker) compare(ctx context.Context, o order, n int, r *result, earlier journal.Check) error {
	command, report := o.commands[n], c.trees.ReportOf(r.Check)
	if o.purpose == ofBase {
		c.colourOnBase(&r.Check)
		return nil
	}
	if isNotFound(r.Check) { // that is the work's fault, unless the command was not there before either
		before, err := c.withoutWork(ctx, o, n, "")
		if err != nil || before.of(command.Run).Colour == journal.CannotRun {
			r.Colour = journal.CannotRun
			return err
		}
	}
	if command.Rule >= Planned && (!isFinished(report) || r.Exit == 0) { // nothing could excuse it
		return nil
	}
	before, err := c.onInnocent(ctx, o, n)
	if err != nil {
		return err
	}
	if r.Exit == 0 && !r.TimedOut {
		r.Colour = colourOfEmptyPass(command, r.Check, before)
		return nil
	}
	seen := evidence{now: report, earlier: c.trees.ReportOf(earlier), changed: o.changed}
	w, err := c.weighAgainst(ctx, o, n, before, seen)
	if err != nil {
		return err
	}
	if command.Rule == Binding && len(w.old) > 0 {
		w.blame, w.new, w.old = theWork, append(w.new, w.old...), nil
	}
	if r.Tests != nil {
		r.Tests.New, r.Tests.Old, r.Tests.Flaky = w.new, w.old, w.flaky
	}
	r.added = w.added
	switch {
	case w.blame == nobody:
		r.Colour = journal.Green
	case w.blame == cannotTell && command.Rule < Planned:
		r.Colour = journal.RedBefore
	}
	return nil
}

// colourOnBase colours a command that has failed before any work.
func (c *Checker) colourOnBase(check *journal.Check) {
	if isNotFound(*check) || check.Exit == 0 && check.Tests.TestedNothing() {
		check.Colour = journal.CannotRun
		return
	}
	check.Colour = journal.RedBefore
	c.trees.ExcuseOldFailures(check)
}

// colourOfEmptyPass colours a command that exited 0, but ran no test or passed by rewriting files.
func colourOfEmptyPass(command Command, now, before journal.Check) journal.Colour {
	switch {
	case now.Rewrites && before.Colour != journal.Green:
		return journal.RedBefore
	case now.Rewrites || !before.Tests.TestedNothing():
		return journal.Red
	case command.IsFound: // its part of the project has no tests, and it still shows that the code builds
		return journal.Green
	}
	return journal.CannotRun
}

// onInnocent returns how the order's nth command comes out on the files whose failures are not the work's.
// That was seen by this process, unless it was wholly green.
func (c *Checker) onInnocent(ctx context.Context, o order, n int) (journal.Check, error) {
	command := o.commands[n]
	if tried, fresh := c.freshTrials.Load(command.Run); fresh && o.innocent.Tree == c.trees.Project.Untouched().Tree {
		return tried.(journal.Check), nil
	}
	// A found command needs no other. Any other may need what the project's commands before it build.
	needless := func(other Command) bool { return command.IsFound || other.IsFound || !other.Standing }
	list := append(slices.DeleteFunc(slices.Clone(o.commands[:n]), needless), command)
	before, err := c.baseGate(ctx, o.innocent, o.reach, list)
	if err != nil {
		return journal.Check{}, err
	}
	return sameCommand(before.Checks, o.commands[:n+1]), nil
}

// sameCommand finds the last of the commands among another list's checks. A list may have a command more than once,
// so its second time is compared with its second time.
func sameCommand(checks []journal.Check, commands []Command) journal.Check {
	run := commands[len(commands)-1].Run
	earlier := len(slices.DeleteFunc(textsOf(commands), func(text string) bool { return text != run })) - 1
	same := slices.DeleteFunc(slices.Clone(checks), func(c journal.Check) bool { return c.Command != run })
	if earlier >= len(same) {
		return journal.Check{}
	}
	return same[earlier]
}

func isNotFound(c journal.Check) bool { return !c.TimedOut && (c.Exit == 126 || c.Exit == 127) }

// baseGate is the check of base with the roster's gates for work of this reach, and then with those of more
// that they lack. For most work that is the baseline, which is known already.
func (c *Checker) baseGate(ctx context.Context, base git.Snapshot, reach workspace.Reach, more []Command) (*journal.Gate, error) {
	o, err := c.baseOrder(ctx, base, reach, more)
	if err != nil {
		return nil, err
	}
	return c.outcomeOf(ctx, o)
}

func (c *Checker) baseOrder(ctx context.Context, base git.Snapshot, reach workspace.Reach, more []Command) (order, error) {
	facts := Facts{Project: c.team.Project.Gates}
	list := Due(facts, Extent{kind: noWork}, Touching(reach.Changed))
	for _, command := range more {
		list.addUnlessListed(command)
	}
	return c.onBase(ctx, base, reach, list.Commands)
}

// withoutWork runs the order's list, as far as its nth command, on the files without the work. It is not remembered,
// since it is asked how the machine is now.
func (c *Checker) withoutWork(ctx context.Context, o order, n int, watch string) (attempt, error) {
	before, err := c.onBase(ctx, o.base, o.reach, o.commands[:n+1])
	if err != nil {
		return attempt{}, err
	}
	before.job, before.changed = o.job, o.changed
	return c.attempt(ctx, before, manner{alone: true, watch: watch})
}

// blameMachine returns a *Halt when a failed command is the machine's fault, so that no executor is paid to mend it.
func (c *Checker) blameMachine(ctx context.Context, o order, a attempt) error {
	for n, r := range a.results {
		f := r.fault
		if f == nil || r.Setup || r.isLeftOut() && (r.Colour == journal.CannotRun || o.commands[n].IsCheck) || c.trees.Overruled(f, r.Check) {
			continue
		}
		// A command that is in doubt or excused costs no rework as it is, and the run still gets its result.
		if r.Colour != journal.Red && !f.SpoilsEveryResult() {
			continue
		}
		confirmed, err := c.confirm(ctx, o, n, f)
		if err != nil {
			return err
		}
		if confirmed {
			r.Colour = journal.Red
			return c.trees.StopOnce(f, r.Check)
		}
	}
	return nil
}

// confirm runs the order's nth command without the work, and reports whether that bears the fault out.
func (c *Checker) confirm(ctx context.Context, o order, n int, f *workspace.Fault) (bool, error) {
	needsNoProof := f.Certain || f.Kind == workspace.FullDisk || f.Kind == workspace.NotSetUp ||
		f.Kind == workspace.Withheld || f.IsRefusedHost()
	if needsNoProof || o.base.Tree == o.place.Files.Tree {
		return true, nil
	}
	base, err := c.withoutWork(ctx, o, n, f.File)
	if err != nil {
		return false, err
	}
	before := base.of(o.commands[n].Run)
	if f.Kind != workspace.MissingFile {
		return before.fault != nil && before.fault.Kind == f.Kind, nil
	}
	if base.watched { // the base makes the file, and the work no longer does
		return false, nil
	}
	// A new test may be the first to need the file. But a base that misses it and passes shows that it is not needed.
	missesItToo := before.fault != nil && before.fault.File == f.File
	return !missesItToo || before.Colour != journal.Green, nil
}
