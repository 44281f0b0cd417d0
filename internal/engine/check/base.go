package check

import (
	"context"
	"slices"

	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
)

// compare decides the colour of the check's nth command, which has failed. It stays red unless a run without the
// work shows that the work is not to blame. earlier is the command's failure in an earlier attempt, or zero.
func (c *Checker) compare(ctx context.Context, o order, n int, r *result, earlier journal.Check) error {
	command, report := o.commands[n], c.trees.ReportOf(r.Check)
	if o.purpose == ofBase {
		c.colourOnBase(&r.Check)
		return nil
	}
	// A missing program is the work's fault, unless it is missing without the work too.
	if isNotFound(r.Check) {
		before, err := c.withoutWork(ctx, o, n, "")
		if err != nil || before.of(command.Run).Colour == journal.CannotRun {
			r.Colour = journal.CannotRun
			return err
		}
	}
	// This command must pass even if the base is red. Only individual old failures could be excused, and it has no
	// complete list of failures to compare.
	if command.Rule >= Planned && (!isFinished(report) || r.Exit == 0) {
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

// colourOnBase decides the colour of a command that has failed on files without the work.
func (c *Checker) colourOnBase(check *journal.Check) {
	if isNotFound(*check) || check.Exit == 0 && check.Tests.TestedNothing() {
		check.Colour = journal.CannotRun
		return
	}
	check.Colour = journal.RedBefore
	c.trees.ExcuseOldFailures(check)
}

// colourOfEmptyPass decides the colour of a command that exited 0, but ran no test or changed tracked files. before
// is the same command's result without the work.
func colourOfEmptyPass(command Command, now, before journal.Check) journal.Colour {
	switch {
	case now.Rewrites && before.Colour != journal.Green:
		return journal.RedBefore
	case now.Rewrites || !before.Tests.TestedNothing():
		return journal.Red
	// A detected command that ran no test on the base either is for code that has none. It still shows that the
	// code builds.
	case command.IsFound:
		return journal.Green
	}
	return journal.CannotRun
}

// onInnocent returns the result of the check's nth command on o.innocent, the files that failures are compared
// with. A result with any failure always comes from a run in this process, so that an outdated one excuses nothing.
func (c *Checker) onInnocent(ctx context.Context, o order, n int) (journal.Check, error) {
	command := o.commands[n]
	if tried, fresh := c.freshTrials.Load(command.Run); fresh && o.innocent.Tree == c.trees.Project.Untouched().Tree {
		return tried.(journal.Check), nil
	}
	// A detected command runs by itself. Any other may need what the project's earlier commands build, so those run
	// too.
	needless := func(other Command) bool { return command.IsFound || other.IsFound || !other.Standing }
	list := append(slices.DeleteFunc(slices.Clone(o.commands[:n]), needless), command)
	before, err := c.baseGate(ctx, o.innocent, o.reach, list)
	if err != nil {
		return journal.Check{}, err
	}
	return sameCommand(before.Checks, o.commands[:n+1]), nil
}

// sameCommand returns the result, among checks, of the last of the commands. A list may have one command several
// times, so the second occurrence is matched with the second result, and so on.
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

// baseGate runs commands on base: the roster's gates that apply to the files in reach, and then those of more that
// are not among them. Usually the baseline has run the same list, and its outcome is reused.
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

// withoutWork runs the check's commands, up to the nth, on the files without the work. It never uses or stores a
// cached outcome, because its callers need to know the machine's present state.
func (c *Checker) withoutWork(ctx context.Context, o order, n int, watch string) (attempt, error) {
	before, err := c.onBase(ctx, o.base, o.reach, o.commands[:n+1])
	if err != nil {
		return attempt{}, err
	}
	before.job, before.changed = o.job, o.changed
	return c.attempt(ctx, before, manner{alone: true, watch: watch})
}

// blameMachine returns a *Halt if a command failed by the machine's fault, so that no executor is paid to fix it.
func (c *Checker) blameMachine(ctx context.Context, o order, a attempt) error {
	for n, r := range a.results {
		f := r.fault
		if f == nil || r.Setup || r.isLeftOut() && (r.Colour == journal.CannotRun || o.commands[n].IsCheck) || c.trees.Overruled(f, r.Check) {
			continue
		}
		// A command that is not red causes no rework, so the run need not stop for it. The exception is a fault
		// such as a full disk or a missing ignored file, which must not pass for an old failure of the project.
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

// confirm reports whether the machine really has the fault that the nth command's output suggests. Unless the fault
// needs no proof, it runs the command without the work, to see whether that meets the same fault.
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
	// The commands create the missing file on the base but not with the work, so the work is at fault.
	if base.watched {
		return false, nil
	}
	// The fault holds even if the base does not miss the file, since a new test may be the first to need it. It is
	// disproved only if the base also reports the file missing, and passes all the same.
	missesItToo := before.fault != nil && before.fault.File == f.File
	return !missesItToo || before.Colour != journal.Green, nil
}
