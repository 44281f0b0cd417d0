package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"agent-team/internal/journal"
)

// checkPrefix names the worktrees of clean checkouts.
const checkPrefix = "_check"

// checkouts keeps the worktrees that serve as clean checkouts. They are used again, because scrubbing one is much
// cheaper than making another.
type checkouts struct {
	pool       *Pool
	leftovers  sync.Once
	background sync.WaitGroup
	used       atomic.Bool // this process may have made one

	mu       sync.Mutex
	made     int
	idle     []*Workspace
	prepared map[journal.JobID][]preparation
}

// preparation is a checkout that is being set up before it is needed.
type preparation struct {
	*early[*Workspace]
	place Place
}

func (p preparation) serves(place Place) bool {
	return p.place.Files.Tree == place.Files.Tree && slices.Equal(p.place.Setup.Commands, place.Setup.Commands)
}

// take returns a worktree that nobody else has. It may hold anything, or not exist yet.
func (cs *checkouts) take(job journal.JobID) *Workspace {
	cs.leftovers.Do(cs.removeLeftovers)
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if len(cs.idle) == 0 {
		cs.made++
		return cs.apart(fmt.Sprint(checkPrefix, cs.made), job)
	}
	w := cs.idle[0]
	cs.idle = cs.idle[1:]
	w.job, w.installs = job, false
	return w
}

// apart returns the worktree of this name, to serve as a checkout. It may not exist yet.
func (cs *checkouts) apart(name string, job journal.JobID) *Workspace {
	cs.used.Store(true)
	w := cs.pool.Apart(journal.JobID(name), job)
	w.isCheckout = true
	return w
}

// removeLeftovers removes the checkouts of an engine that was killed.
func (cs *checkouts) removeLeftovers() {
	names, _ := fs.Glob(os.DirFS(cs.pool.start.Worktrees), checkPrefix+"*") // the pattern is well formed
	for _, name := range names {
		name, _, _ = strings.Cut(name, ".") // what follows a dot is a worktree's bookkeeping
		cs.discard(context.Background(), cs.pool.Apart(journal.JobID(name), journal.Baseline))
	}
}

func (cs *checkouts) giveBack(w *Workspace) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.idle = append(cs.idle, w)
}

func (cs *checkouts) discard(ctx context.Context, w *Workspace) {
	_ = w.remove(context.WithoutCancel(ctx)) // team clean removes one that stays
}

// PrepareCheckouts has count checkouts set up at the place in the background, for the job's next checks.
// An Order that begins with that place takes one. A failure is not reported: that order meets it again.
func (pool *Pool) PrepareCheckouts(ctx context.Context, job journal.JobID, place Place, count int) {
	cs := &pool.checkouts
	cs.mu.Lock()
	have := cs.prepared[job]
	cs.mu.Unlock()
	if len(have) > 0 && !have[0].serves(place) {
		pool.DropPrepared(job)
		have = nil
	}
	for range count - len(have) {
		w := cs.take(job)
		setUp := beginEarly(ctx, &cs.background, w, func(ctx context.Context) error {
			err := w.scrub(ctx, place)
			if err == nil {
				err = w.Enter(ctx, place)
			}
			if err != nil {
				cs.discard(ctx, w)
			}
			return err
		})
		cs.mu.Lock()
		cs.prepared[job] = append(cs.prepared[job], preparation{setUp, place})
		cs.mu.Unlock()
	}
}

// HasPrepared reports whether the job has a checkout that is set up at the place, or is being.
func (pool *Pool) HasPrepared(job journal.JobID, place Place) bool {
	cs := &pool.checkouts
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return len(cs.prepared[job]) > 0 && cs.prepared[job][0].serves(place)
}

// takePrepared returns a worktree that is set up at the order's first place, or nil.
func (cs *checkouts) takePrepared(ctx context.Context, order Order) *Workspace {
	cs.mu.Lock()
	have := cs.prepared[order.Job]
	if order.Install || len(have) == 0 || !have[0].serves(order.Places[0]) {
		cs.mu.Unlock()
		return nil
	}
	cs.prepared[order.Job] = have[1:]
	cs.mu.Unlock()
	defer context.AfterFunc(ctx, have[0].cancel)()
	if have[0].wait() != nil {
		return nil
	}
	return have[0].thing
}

// DropPrepared gives the checkouts that the job has not used to whoever needs one next.
func (pool *Pool) DropPrepared(job journal.JobID) {
	cs := &pool.checkouts
	cs.mu.Lock()
	unused := cs.prepared[job]
	delete(cs.prepared, job)
	cs.mu.Unlock()
	for _, p := range unused {
		p.cancel()
		if p.wait() == nil {
			cs.giveBack(p.thing)
		}
	}
}

// RemoveIdleCheckouts frees, in the background, the checkouts that nobody is using.
func (pool *Pool) RemoveIdleCheckouts() {
	cs := &pool.checkouts
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, w := range cs.idle {
		cs.background.Go(func() { cs.discard(context.Background(), w) })
	}
	cs.idle = nil
}

// RemoveCheckouts returns once every checkout is gone. None may be in use.
func (pool *Pool) RemoveCheckouts() {
	cs := &pool.checkouts
	for job := range cs.prepared {
		pool.DropPrepared(job)
	}
	pool.RemoveIdleCheckouts()
	cs.background.Wait()
	if cs.used.Load() {
		_ = os.Remove(pool.start.Worktrees) // it goes only when empty
	}
}
