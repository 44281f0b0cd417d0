// Package engine has what every kind of run needs: its journal and lock, its steps, and its inbox. The packages
// below it add calls to members, worktrees and gates, and delivery.
//
// One rule makes a resume equal to an unbroken run. Whatever costs money or changes something is a step of a Scope,
// and control flow depends only on what steps return. The code inside a step may read the run's current state, such
// as to write a brief or pick a member, because it does not run at all when the journal has the step's result.
//
// In these packages, the engine is the process that drives a run. The owner is the user who started it. A worker is
// a member that may change files, and a judge is one that gives a verdict.
package engine

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"agent-team/internal/git"
	"agent-team/internal/home"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
	"agent-team/internal/runstate"
	"agent-team/internal/store"
)

// World is what a run needs from the process that drives it.
type World struct {
	Home  home.Dir
	State string // the folder for worktrees, outside every project
	Env   []string
	// Tell, if set, is called with each new event, in order.
	Tell func(journal.Event)
	// Summarize is optional. It gets the state so far and the Ended event about to be written, and returns its Summary.
	Summarize func(*runstate.State, journal.Event) []byte
	// Report returns the text of REPORT.md.
	Report func(*runstate.State) (string, error)
	// Status returns the JSON that rules.on_finish reads.
	Status func(*runstate.State) ([]byte, error)
}

// Run is a run whose lock this process holds. A team command keeps the Run, and gives each part of the program only
// the fields that it uses.
type Run struct {
	journal.Start
	*Journal
	Repo     *git.Repo
	Roster   *roster.Roster
	World    World
	Checkout *Checkout
	Requests *Requests

	locks    *locks // nil in a run that is only viewed
	steering steering
	notices  notices
	closing  []func()
}

// Open takes up the run in dir. It fails with ErrLive while another process drives it.
func Open(ctx context.Context, world World, dir string) (*Run, error) {
	return open(ctx, world, dir, nil)
}

func open(ctx context.Context, world World, dir string, handed *os.File) (_ *Run, err error) {
	start, err := journal.ReadStart(dir)
	if err != nil {
		return nil, err
	}
	r, err := lock(ctx, world, dir, handed)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			r.Close()
		}
	}()
	reader, err := runstate.Read(dir)
	if err != nil {
		return nil, err
	}
	// The journal says that the run is going, but its lock was free, so its engine has died.
	if reader.Status.Live() && handed == nil {
		reader.Outcome = died(start.Run)
	}
	r.Start, r.state, r.Roster = reader.Start, reader.State, reader.Roster
	if r.Repo, err = git.Open(ctx, start.Project, world.Env); err != nil {
		return nil, fmt.Errorf("open the project of run %s: %w", start.Run, err)
	}
	if err := r.Repo.MoveOldRefs(ctx); err != nil {
		return nil, err
	}
	r.Secrets, err = ReadSecrets(ctx, r.Repo, world.Env, r.Start, nil)
	if err != nil {
		return nil, err
	}
	return r, nil
}

func lock(ctx context.Context, world World, dir string, handed *os.File) (*Run, error) {
	held, err := takeLocks(ctx, dir, handed)
	if err != nil {
		return nil, err
	}
	log, err := store.OpenLog(journal.Path(dir))
	if err != nil {
		held.release()
		return nil, err
	}
	r := &Run{Journal: newJournal(world, log, runstate.NewState(dir)), World: world, locks: held}
	r.Requests = &Requests{log: r.Journal, start: &r.Start, notice: r.noticeRequest, replies: map[string]chan offer{}}
	r.Checkout = &Checkout{run: r}
	return r, nil
}

// View returns a run that takes no lock and can record nothing, for a command that only uses its worktrees.
func View(ctx context.Context, world World, s *runstate.State) (*Run, error) {
	repo, err := git.Open(ctx, s.Start.Project, world.Env)
	return &Run{Start: s.Start, Journal: newJournal(world, nil, s), Repo: repo, Roster: s.Roster, World: world}, err
}

// Hold returns the locked file that each child process must inherit, so that a resume waits until they have all
// ended. It returns nil for a run that is only viewed.
func (r *Run) Hold() *os.File {
	if r.locks == nil {
		return nil
	}
	return r.locks.agents
}

// OnClose registers a function for Close to call.
func (r *Run) OnClose(release func()) { r.closing = append(r.closing, release) }

// Close gives up the lock. It is safe to repeat.
func (r *Run) Close() {
	// The error is ignored, because the events that must survive a crash were synced when they were appended.
	_ = r.log.Close()
	for _, release := range r.closing {
		release()
	}
	r.locks.release()
}

// Refs makes the git refs that keep a run's snapshots from being pruned.
type Refs struct {
	repo  *git.Repo
	start *journal.Start
}

// Refs returns the Refs of this run.
func (r *Run) Refs() Refs { return Refs{r.Repo, &r.Start} }

// Keep points the run's git ref of this name at the snapshot, so that git does not prune it.
func (r Refs) Keep(ctx context.Context, name string, snapshot git.Snapshot) error {
	return r.repo.SetRef(ctx, r.start.Ref(name), snapshot.Commit)
}

// Distinct joins lists of strings in order. It trims each string, and drops empty ones and repeats.
func Distinct(lists ...[]string) []string {
	var all []string
	for _, command := range slices.Concat(lists...) {
		if command = strings.TrimSpace(command); command != "" && !slices.Contains(all, command) {
			all = append(all, command)
		}
	}
	return all
}
