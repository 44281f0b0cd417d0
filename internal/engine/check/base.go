package check

import (
	"context"
	"slices"

	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
)

// compare gives the order's nth command, which has failed, its colour. That is red unless the base shows otherwise.
func (c *Checker) compare(ctx context.Context, o order, n int, failed journal.Check) (journal.Colour, error) {
	switch {
	case o.purpose == ofBase && isNotFound(failed):
		return journal.CannotRun, nil
	case o.purpose == ofBase:
		return journal.RedBefore, nil
	}
	command := o.commands[n]
	if isNotFound(failed) { // that is the work's fault, unless the command was not there before either
		before, err := c.withoutWork(ctx, o, n, "")
		if err != nil || before.of(command.Run).Colour == journal.CannotRun {
			return journal.CannotRun, err
		}
	}
	if command.Rule == Binding {
		return journal.Red, nil
	}
	standing := slices.DeleteFunc(slices.Clone(o.commands), func(other Command) bool { return !other.Standing })
	before, err := c.baseGate(ctx, o.innocent, o.reach, standing)
	if err != nil || sameCommand(before.Checks, o.commands[:n+1]).Colour != journal.RedBefore {
		return journal.Red, err
	}
	return journal.RedBefore, nil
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

// baseGate is the check of base with the project's commands for work of this reach, and then with more.
// For most work that is the baseline, which is known already.
func (c *Checker) baseGate(ctx context.Context, base git.Snapshot, reach workspace.Reach, more []Command) (*journal.Gate, error) {
	o, err := c.baseOrder(ctx, base, reach, more)
	if err != nil {
		return nil, err
	}
	return c.outcomeOf(ctx, o)
}

func (c *Checker) baseOrder(ctx context.Context, base git.Snapshot, reach workspace.Reach, more []Command) (order, error) {
	list := Due(Facts{Project: c.team.Project.Gates}, Extent{kind: noWork}, Touching(reach.Changed))
	for _, command := range more {
		list.addUnlessListed(command)
	}
	return c.onBase(ctx, base, workspace.Reach{Changed: reach.Changed}, list.Commands)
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
		if f == nil || r.Setup || r.isLeftOut() && r.Colour == journal.CannotRun || c.trees.Overruled(f, r.Check) {
			continue
		}
		// A command that is only in doubt costs no rework as it is, and the run still gets its result.
		if r.Colour != journal.Red && f.Kind != workspace.FullDisk && f.Kind != workspace.MissingFile {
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
	needsNoProof := f.Certain || f.Kind == workspace.FullDisk || f.Kind == workspace.NotSetUp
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
