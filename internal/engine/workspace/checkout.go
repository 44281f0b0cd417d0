package workspace

import (
	"context"
	"errors"
	"slices"

	"agent-team/internal/journal"
)

// Checkout is a clean worktree in which gates and scripts are run. It contains only one snapshot's files, what the
// setup made from them, and what earlier commands of the same check left. No member ever works in one.
type Checkout struct {
	// BrokenSetup is the setup command that failed because of the snapshot's files, or nil. If it is set, no
	// command can be run.
	BrokenSetup *journal.Check

	space *Workspace
	place Place
}

// Order says which files and setup a new Checkout gets.
type Order struct {
	Job journal.JobID
	// Places are the snapshots, each with its setup, that the checkout is given in turn. Commands run on the last,
	// and reuse what was installed for the earlier ones. Each must name its Setup.
	Places []Place
	// Install runs the package installs, even where a copy of the user's installed packages would normally replace
	// them.
	Install bool
}

// Checkout makes a clean checkout, which must be released.
func (pool *Pool) Checkout(ctx context.Context, order Order) (*Checkout, error) {
	w := pool.checkouts.takePrepared(ctx, order)
	prepared := w != nil
	if !prepared {
		w = pool.checkouts.take(order.Job)
	}
	w.installs = order.Install
	c := &Checkout{space: w, place: order.Places[len(order.Places)-1]}
	if err := c.setUp(ctx, order, prepared); err != nil {
		return nil, err
	}
	return c, nil
}

// setUp gives the worktree each of the order's snapshots in turn, and runs its setup. It empties the worktree
// first, unless that was prepared in advance.
func (c *Checkout) setUp(ctx context.Context, order Order, prepared bool) (err error) {
	if !prepared {
		err = c.space.scrub(ctx, order.Places[0])
	}
	for _, place := range order.Places {
		if UnlessBroken(err) == nil {
			err = c.space.Enter(ctx, place)
		}
	}
	if broken, ok := errors.AsType[*brokenSetup](err); ok {
		c.BrokenSetup, err = &broken.check, nil
	}
	if err != nil {
		// The checkout is removed at once, because what the setup left may have filled the disk.
		c.space.pool.checkouts.discard(ctx, c.space)
	}
	return err
}

// scrub leaves the files of p in the worktree and nothing else, not even ignored files.
func (w *Workspace) scrub(ctx context.Context, p Place) error {
	isNew := !w.tree.Exists()
	// No person works in this worktree, so its present files need not be saved before they are overwritten.
	w.known = !isNew
	p.Built = false
	if err := w.Enter(ctx, p); err != nil || isNew {
		return err
	}
	if err := w.forgetBuild(); err != nil {
		return err
	}
	return w.tree.Scrub(ctx)
}

// Release returns the checkout to the pool. It is emptied before its next use.
func (c *Checkout) Release() { c.space.pool.checkouts.giveBack(c.space) }

// Run runs one command, confined, on whatever the commands before it left.
func (c *Checkout) Run(ctx context.Context, command Command) (Result, error) {
	c.space.Touch()
	return c.space.runGate(ctx, command)
}

// RunScript is like Run, for a judge's script. It does not look for test results in the output.
func (c *Checkout) RunScript(ctx context.Context, command Command) (Result, error) {
	c.space.Touch()
	return c.space.shell(ctx, shellCommand{Command: command, kind: gateKind, confined: true, isScript: true})
}

// Edited reports whether a command has changed a file of the tree.
func (c *Checkout) Edited(ctx context.Context) bool {
	return !c.space.tree.Holds(ctx, c.place.Files.Commit)
}

// PutBackEdits undoes changes to the tree's files, and keeps the files that commands have added.
func (c *Checkout) PutBackEdits(ctx context.Context) error {
	return c.space.tree.RestoreTracked(ctx, c.place.Files.Commit)
}

// Reset undoes changes to the tree's files, and removes added files that git does not ignore.
func (c *Checkout) Reset(ctx context.Context) error {
	return c.space.Enter(ctx, Place{Files: c.place.Files})
}

// Has reports whether the checkout has a file or a folder of this name.
func (c *Checkout) Has(name string) bool { return c.space.has(name) }

// Copied lists the install commands that were skipped, because the user's installed packages were copied instead.
func (c *Checkout) Copied() []string {
	record := c.space.readBuild()
	ran := func(command string) bool { return !record.state(command).Copied }
	return slices.DeleteFunc(slices.Clone(c.place.Setup.Commands), ran)
}

// Diagnose returns the problem with the machine that a failed command's output suggests, or nil.
func (c *Checkout) Diagnose(ctx context.Context, failed journal.Check) (*Fault, error) {
	fault, err := c.space.diagnose(ctx, failed)
	if err == nil && fault == nil {
		fault = c.space.skippedSetup()
	}
	return fault, err
}
