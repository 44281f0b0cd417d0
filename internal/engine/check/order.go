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

// order describes one check that is to be run: its files, setup and commands, and all else that its outcome depends
// on.
type order struct {
	job      journal.JobID
	purpose  purpose
	place    workspace.Place
	commands []Command
	changed  []string
	leaks    []journal.Leak
	// needsTests says that a test command which runs no test counts as failed.
	needsTests bool
	// narrowed maps a command to a version of it that runs only some test files. Only a Probe sets it.
	narrowed map[string]string

	// via lists versions of the files that the checkout is set up on first, before it gets the files to check. The
	// packages that those setups install need not be installed again.
	via []workspace.Place
	// prepared, if set, describes a checkout that may have been set up in advance. Its setup installs the same
	// packages as that of place, so the check may use it.
	prepared *workspace.Place

	base git.Snapshot // the files without the work
	// innocent is the files that failures are compared with: one that they have too is not the work's fault. For a
	// subtask they are the run's base, since it need not fix what an earlier run broke. For a tree that is to be
	// delivered they are the user's files, since nothing that passes there may break, whichever run wrote the
	// change. In a run that mends a reviewed change, they are always the files without that change.
	innocent git.Snapshot
	// holds lists the subtasks whose work is in a tree that is to be delivered. A test that one of them has fixed
	// is not excused if it fails again.
	holds []string
	// unmerged is the run's work by itself, if the tree merges that with other files. The same goes for its tests.
	unmerged git.Snapshot
	// delivers says that the tree is checked in order to be delivered to the user.
	delivers bool
	reach    workspace.Reach
	key      string
}

// purpose says why a check is run, and so what a failing command means.
type purpose int

const (
	// ofWork is the check of a change that somebody wrote. A failure is that change's fault, unless the base has it
	// too.
	ofWork purpose = iota
	// ofBase checks files without the work. A failure is noted as an old one, and the later commands still run.
	ofBase
	// ofMixture checks a Probe that should pass.
	ofMixture
	// ofBrokenOne checks a Probe that is meant to fail.
	ofBrokenOne
)

func (o order) isProbe() bool { return o.purpose == ofMixture || o.purpose == ofBrokenOne }

// places returns each set of files, with its setup, that the checkout is given in turn. The commands run on the
// last.
func (o order) places() []workspace.Place { return append(slices.Clone(o.via), o.place) }

// orderFor returns the description of the subject's check, and the list of what the subject must pass.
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
		o.innocent, o.delivers = cmp.Or(c.start.Unbroken, subject.Onto, c.usersFiles()), true
		o.holds, o.unmerged = c.subtasksIn(subject.Work), subject.Of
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

// route decides how the check's checkout is set up, and computes the check's key. A subtask's checkout is first set
// up on the subtask's base, because that can be done while its executor works. A tree that is to be delivered is
// set up directly on its own files.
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

// startingPlace returns the job's base files with the setup commands that can be chosen before the work exists,
// from the files that the plan expects the job to touch.
func (c *Checker) startingPlace(ctx context.Context, job journal.JobID, base git.Snapshot) (workspace.Place, error) {
	return c.placeAt(ctx, base, workspace.Reach{Planned: c.plannedFiles(job)})
}

func (c *Checker) placeAt(ctx context.Context, files git.Snapshot, reach workspace.Reach) (workspace.Place, error) {
	setup, err := c.trees.Project.SetupFor(ctx, files, reach)
	return workspace.Place{Files: files, Built: true, Setup: &workspace.Setup{Commands: setup}}, err
}

// onBase returns a check that runs these commands on base, which holds none of the work.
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

// onOldCode returns a check, without commands, of the files that a judge compares the subject with. It serves to
// set up a checkout of those files. work is the subject's own check.
func (c *Checker) onOldCode(ctx context.Context, subject Subject, work order) (order, error) {
	old := cmp.Or(subject.Base, subject.Onto, c.start.Base)
	if c.start.Review != nil {
		old = c.start.Review.From
	}
	o, err := c.onBase(ctx, old, work.reach, nil)
	o.job, o.changed = subject.Job, work.changed
	return o, err
}

// keyOf returns the key under which the check's outcome is remembered. Two checks share a key only if they run the
// same commands on the same files with the same setup.
func (c *Checker) keyOf(o order) (string, error) {
	copied, err := c.trees.Project.CopyPatterns()
	parts := []string{fmt.Sprint(o.purpose, o.needsTests), strings.Join(copied, "\n"), strings.Join(o.changed, "\n")}
	for _, place := range o.places() {
		parts = append(parts, place.Files.Tree, engine.Digest(place.Setup.Commands...))
	}
	for _, command := range o.commands {
		parts = append(parts, command.Run, o.narrowed[command.Run], fmt.Sprint(command.JUnit, command.Rule == Binding))
	}
	// Secrets are part of the key, so that a green gate from before a secret was known is not reused.
	for _, leak := range o.leaks {
		parts = append(parts, leak.String())
	}
	return engine.Digest(parts...), err
}

// keys returns the three keys that the check's outcome may be recorded under: one if it is wholly green, one if it
// is green with old failures, and one if it is not green. The later keys include more of what the outcome depends
// on.
func (o order) keys() []string { return []string{o.key, o.key + o.excuses(), o.key + o.rules()} }

// excuses returns a digest of what decides whether a failure counts as old. That includes the list of subtasks if
// there are several, since one of them may break a test that another has fixed.
func (o order) excuses() string {
	if len(o.holds) > 1 {
		return engine.Digest(o.innocent.Tree, engine.Digest(o.holds...))
	}
	return engine.Digest(o.innocent.Tree)
}

// rules returns a digest of all that decides how the check's failing commands are judged. A green outcome does not
// need it in its key: only the rule Binding could change such an outcome, and keyOf includes that.
func (o order) rules() string {
	var rules []Rule
	for _, command := range o.commands {
		rules = append(rules, command.Rule)
	}
	return engine.Digest(fmt.Sprint(rules), o.excuses())
}
