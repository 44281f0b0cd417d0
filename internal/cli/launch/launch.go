// Package launch starts and resumes runs, in this process or in the background.
package launch

import (
	"context"
	"os"
	"sync"

	"agent-team/internal/cli/console"
	"agent-team/internal/cli/lookup"
	"agent-team/internal/cli/rosters"
	"agent-team/internal/cli/show"
	"agent-team/internal/engine"
	"agent-team/internal/github"
	"agent-team/internal/journal"
	"agent-team/internal/proc"
	"agent-team/internal/roster"
	"agent-team/internal/view/report"
	"agent-team/internal/workflow"
)

// MaxTask is far above any task that a person writes, and leaves room in every brief that quotes it.
const MaxTask = 256 << 10

// Launcher sets engines going, and shows how their runs end.
type Launcher struct {
	place   lookup.Place
	io      console.Console
	rosters rosters.Files
}

// New returns a launcher for runs at place.
func New(place lookup.Place, io console.Console) Launcher {
	return Launcher{place, io, rosters.At(place, io)}
}

// Order is a run to start.
type Order struct {
	engine.Order
	// CheckStaff refuses the run when the members who can be called could not finish it. It may be nil.
	CheckStaff func(roster.Staff) error
}

// Start records the run, and sets it going.
func (l Launcher) Start(ctx context.Context, order Order, opts Options) error {
	order.Options = opts.amend(order.Options)
	world := l.place.World(l.io.PrintEvent)
	if github.InAction(world.Env) { // the action's token was for reading the task, whatever the rules let through
		world.Env = proc.Unsetenv(proc.Unsetenv(world.Env, "GH_TOKEN"), "GH_ENTERPRISE_TOKEN")
	}
	if order.Options.Session {
		world.Tell = nil // show.Next prints the events
	}
	parts, err := workflow.Create(ctx, world, order.Order, order.CheckStaff)
	if err != nil {
		return err
	}
	l.tidy(ctx, order.Repo.Root)
	return l.launch(ctx, parts, opts)
}

// launch sets the run's engine going, here or in the background, and closes r.
func (l Launcher) launch(ctx context.Context, p workflow.Parts, opts Options) error {
	r := p.Run
	if !opts.Detach && !r.Options.Session {
		return l.attended(ctx, p, opts.JSON)
	}
	self, err := os.Executable()
	if err == nil {
		err = r.Detach([]string{self, "engine", r.Run})
	}
	r.Close()
	if err != nil {
		return err
	}
	if !opts.Detach {
		return show.Next(ctx, l.io, r.Dir, show.NextOptions{Wait: opts.Wait, Since: show.Unshown, JSON: opts.JSON})
	}
	if opts.JSON {
		return show.Status(l.io, lookup.StateOf(r), true)
	}
	l.io.Print("%s\n", r.Run)
	l.io.Say("hint: see how far it is: team status %s", r.Run)
	return nil
}

// attended drives the run in this process, and then any run that follows from it.
func (l Launcher) attended(ctx context.Context, p workflow.Parts, asJSON bool) error {
	closeRun := sync.OnceFunc(p.Run.Close)
	defer closeRun()
	next, err := l.drive(ctx, p)
	if next.Run != nil {
		defer next.Run.Close()
	}
	if err != nil {
		return err
	}
	if next.Run == nil {
		closeRun() // so that a question which nobody answers keeps no other command from the run
		return l.conclude(ctx, p.Run, asJSON)
	}
	if !asJSON {
		show.Standing(l.io, report.StatusOf(lookup.StateOf(p.Run)))
	}
	closeRun()
	return l.attended(ctx, next, asJSON)
}

// conclude shows how the closed run has ended, unless the user mends what stopped it and so has it go on.
func (l Launcher) conclude(ctx context.Context, r *engine.Run, asJSON bool) error {
	state := lookup.StateOf(r)
	agreed, err := l.offerCopies(ctx, r.World.Home, state)
	if err != nil {
		return err
	}
	if !agreed {
		return show.Conclude(l.io, state, asJSON)
	}
	r, err = engine.Open(ctx, r.World, r.Dir)
	if err != nil {
		return err
	}
	if now := lookup.StateOf(r); now.Status != journal.Stopped { // another command has taken it on meanwhile
		r.Close()
		return show.Conclude(l.io, now, asJSON)
	}
	return l.Resume(ctx, r, Options{JSON: asJSON}, func(workflow.Parts) error { return nil })
}

func (l Launcher) drive(ctx context.Context, p workflow.Parts) (next workflow.Parts, err error) {
	r := p.Run
	defer show.Panel(ctx, l.io, r.Dir)()
	asking, done := context.WithCancel(ctx)
	var person sync.WaitGroup
	person.Go(func() { l.attend(asking, r) })
	defer person.Wait()
	defer done()
	return Drive(ctx, p)
}
