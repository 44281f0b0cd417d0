package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/git"
	"agent-team/internal/journal"
)

// order is one check, with all that its outcome depends on.
type order struct {
	job      journal.JobID
	purpose  purpose
	place    workspace.Place
	commands []Command
	changed  []string
	leaks    []journal.Leak
	// needsTests says that a command in which no test ran has failed.
	needsTests bool
	// narrowed has, for some of a probe's commands, what is run in their place.
	narrowed map[string]string

	// via are the places that the checkout is set up at before place. With none, it is set up at place alone.
	via []workspace.Place
	// prepared, if set, is a place whose setup makes the same as that of place, so a checkout that has it may serve.
	prepared *workspace.Place

	base git.Snapshot // the files without the work
	// innocent is the files whose own failures are not held against the work. A subtask is not to mend what an earlier
	// run brought. But what goes to the user must not break anything that passes in their files, whoever wrote it.
	innocent git.Snapshot
	// holds are the subtasks whose work a tree for the user has. What one of them has mended must stay mended.
	holds    []string
	delivers bool // the tree is on its way to the user
	reach    workspace.Reach
	key      string
}

// purpose says what a red command means.
type purpose int

const (
	ofWork      purpose = iota // the work is at fault, unless the base shows otherwise
	ofBase                     // it was red before, and the commands after it are run too
	ofMixture                  // the files are ones that nobody wrote, and should pass
	ofBrokenOne                // the files are ones that nobody wrote, and are meant to fail
)

func (o order) isProbe() bool { return o.purpose == ofMixture || o.purpose == ofBrokenOne }

// places are all that the order's checkout is set up at, one after another.
func (o order) places() []workspace.Place { return append(slices.Clone(o.via), o.place) }

// orderFor returns the check of the subject's commands, and its list.
func (c *Checker) orderFor(ctx context.Context, subject Subject) (order, List, error) {
	list, reach, err := c.due(ctx, subject)
	if err != nil {
		return order{}, list, err
	}
	o := order{
		job: subject.Job, commands: list.Commands, changed: reach.Changed, reach: reach,
		base: c.trees.Project.Untouched(),
	}
	o.innocent = o.base
	if subject.Work.delivers() {
		o.innocent, o.delivers = cmp.Or(subject.Onto, c.usersFiles()), true
		o.holds = c.subtasksIn(subject.Work)
	}
	if subject.Base.Commit != "" {
		o.base = subject.Base
	}
	o.needsTests, err = c.needsTests(ctx, subject.Files, reach.Changed)
	if err == nil {
		o.leaks, err = c.leaksOf(ctx, subject)
	}
	if err == nil {
		o.place, err = c.placeAt(ctx, subject.Files, reach)
	}
	if err == nil {
		err = c.route(ctx, &o, subject.Base.Commit != "")
	}
	return o, list, err
}

// route says how the order's checkout is set up, and gives the order its key. A subtask's is set up on its base
// first, so that this can be done while its executor works. Whatever may be delivered is set up on its own files.
func (c *Checker) route(ctx context.Context, o *order, fromBase bool) error {
	start, err := c.startingPlace(ctx, o.job, o.base)
	if err != nil {
		return err
	}
	same, err := c.trees.Project.OnlyInstalls(ctx, start.Setup.Commands)
	switch {
	case same && slices.Equal(start.Setup.Commands, o.place.Setup.Commands):
		o.prepared = &start
	case fromBase:
		o.via = append([]workspace.Place{start}, o.via...)
	}
	if err == nil {
		o.key, err = c.keyOf(*o)
	}
	return err
}

// startingPlace is the job's base with the setup that is known before its work is.
func (c *Checker) startingPlace(ctx context.Context, job journal.JobID, base git.Snapshot) (workspace.Place, error) {
	return c.placeAt(ctx, base, workspace.Reach{Planned: c.plannedFiles(job)})
}

func (c *Checker) placeAt(ctx context.Context, files git.Snapshot, reach workspace.Reach) (workspace.Place, error) {
	setup, err := c.trees.Project.SetupFor(ctx, files, reach)
	return workspace.Place{Files: files, Built: true, Setup: &workspace.Setup{Commands: setup}}, err
}

// onBase returns the check of these commands on files that hold none of the work.
func (c *Checker) onBase(ctx context.Context, base git.Snapshot, reach workspace.Reach, commands []Command) (order, error) {
	o := order{job: journal.Baseline, purpose: ofBase, base: base, reach: reach}
	for _, command := range commands {
		o.commands = append(o.commands, Command{Run: command.Run, Rule: Binding, JUnit: command.JUnit, IsCheck: command.IsCheck})
	}
	var err error
	o.place, err = c.placeAt(ctx, base, reach)
	if err == nil {
		o.key, err = c.keyOf(o)
	}
	return o, err
}

// onOldCode returns an order without commands for the files that the subject's judge compares it with.
// work is the subject's own order.
func (c *Checker) onOldCode(ctx context.Context, subject Subject, work order) (order, error) {
	old := cmp.Or(subject.Base, subject.Onto, c.start.Base)
	if c.start.Review != nil {
		old = c.start.Review.From
	}
	o, err := c.onBase(ctx, old, work.reach, nil)
	o.job, o.changed = subject.Job, work.changed
	return o, err
}

// keyOf is the same for two orders only if they run the same commands, by the same rules, on the same files.
func (c *Checker) keyOf(o order) (string, error) {
	copied, err := c.trees.Project.CopyPatterns()
	parts := []string{fmt.Sprint(o.purpose, o.needsTests), strings.Join(copied, "\n"), strings.Join(o.changed, "\n")}
	for _, place := range o.places() {
		parts = append(parts, place.Files.Tree, engine.Digest(place.Setup.Commands...))
	}
	for _, command := range o.commands {
		parts = append(parts, command.Run, o.narrowed[command.Run], fmt.Sprint(command.JUnit, command.Rule == Binding))
	}
	for _, leak := range o.leaks { // so that a gate from before the secret was known does not stand
		parts = append(parts, leak.String())
	}
	return engine.Digest(parts...), err
}

// keys are those that the order's gate may have: when it is wholly green, green with old failures, and not green.
func (o order) keys() []string { return []string{o.key, o.key + o.excuses(), o.key + o.rules()} }

// excuses names what decides whether a failure is an old one. The tree of a lone subtask cannot undo its own mend.
func (o order) excuses() string {
	if len(o.holds) > 1 {
		return engine.Digest(o.innocent.Tree, engine.Digest(o.holds...))
	}
	return engine.Digest(o.innocent.Tree)
}

// rules names how the order's red commands are judged. A green outcome is the same under any rules
// but Binding, which the key has.
func (o order) rules() string {
	var rules []Rule
	for _, command := range o.commands {
		rules = append(rules, command.Rule)
	}
	return engine.Digest(fmt.Sprint(rules), o.excuses())
}
