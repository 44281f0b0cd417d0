// Package engine is what every kind of run stands on: its journal and lock, its steps, and its inbox.
// The packages below it add calls to members, worktrees and gates, and delivery.
//
// One rule makes a resume equal to an unbroken run. Whatever costs money or
// changes something is a step of a Scope, and control flow depends only on what
// steps return. Briefs and choices may read the current state, because a step
// that is answered from the journal makes neither.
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
	Tell  func(journal.Event) // optional; gets each new event in order
	// Summarize is optional. It gets the state so far and the Ended event about to be written, and returns its Summary.
	Summarize func(*runstate.State, journal.Event) []byte
	// Report returns the text of REPORT.md.
	Report func(*runstate.State) (string, error)
	// Status returns the JSON that rules.on_finish reads.
	Status func(*runstate.State) ([]byte, error)
}

// Run is a run whose lock this process holds. Commands hold one, and hand each part the few pieces that it uses.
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
	if reader.Status.Live() && handed == nil { // yet its lock was free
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

// Hold is the file that each process of the run must keep open, so that a resume waits for it. A view has none.
func (r *Run) Hold() *os.File {
	if r.locks == nil {
		return nil
	}
	return r.locks.agents
}

// OnClose has Close call release.
func (r *Run) OnClose(release func()) { r.closing = append(r.closing, release) }

// Close gives up the lock. It is safe to repeat.
func (r *Run) Close() {
	_ = r.log.Close() // what matters was synced as it was appended
	for _, release := range r.closing {
		release()
	}
	r.locks.release()
}

// Refs are the refs under which a run keeps its snapshots safe.
type Refs struct {
	repo  *git.Repo
	start *journal.Start
}

// Refs returns the run's.
func (r *Run) Refs() Refs { return Refs{r.Repo, &r.Start} }

// Keep makes the snapshot safe under the run's ref of that name.
func (r Refs) Keep(ctx context.Context, name string, snapshot git.Snapshot) error {
	return r.repo.SetRef(ctx, r.start.Ref(name), snapshot.Commit)
}

// Distinct joins lists of commands, without blanks and repeats.
func Distinct(lists ...[]string) []string {
	var all []string
	for _, command := range slices.Concat(lists...) {
		if command = strings.TrimSpace(command); command != "" && !slices.Contains(all, command) {
			all = append(all, command)
		}
	}
	return all
}
