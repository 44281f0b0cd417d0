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

// checkouts keeps the worktrees that serve as clean checkouts. They are reused, because emptying one is much
// cheaper than making another.
type checkouts struct {
	pool       *Pool
	leftovers  sync.Once
	background sync.WaitGroup
	// used says that this process may have created a checkout on disk.
	used atomic.Bool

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

// take returns a worktree that nobody else is using. It may still contain old files, or not exist yet.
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
	// Glob fails only for a malformed pattern, and this one is constant.
	names, _ := fs.Glob(os.DirFS(cs.pool.start.Worktrees), checkPrefix+"*")
	for _, name := range names {
		// A name with a dot is a file or a folder that belongs to the worktree named before the dot.
		name, _, _ = strings.Cut(name, ".")
		cs.discard(context.Background(), cs.pool.Apart(journal.JobID(name), journal.Baseline))
	}
}

func (cs *checkouts) giveBack(w *Workspace) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.idle = append(cs.idle, w)
}

func (cs *checkouts) discard(ctx context.Context, w *Workspace) {
	// If the worktree cannot be removed now, team clean removes it later.
	_ = w.remove(context.WithoutCancel(ctx))
}

// PrepareCheckouts sets up count checkouts in the background, with these files and this setup, for the job's next
// checks. Checkout uses one if its Order begins with the same. A failure is not reported here, because Checkout
// then does the setup itself and meets it again.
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

// HasPrepared reports whether a checkout with these files and this setup is ready for the job, or is being made.
func (pool *Pool) HasPrepared(job journal.JobID, place Place) bool {
	cs := &pool.checkouts
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return len(cs.prepared[job]) > 0 && cs.prepared[job][0].serves(place)
}

// takePrepared returns a worktree that was prepared with the order's first snapshot and setup, or nil if there is
// none.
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

// DropPrepared releases the checkouts that were prepared for the job and not used, so that other jobs can reuse
// them.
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
		// Remove deletes the folder only if it is empty.
		_ = os.Remove(pool.start.Worktrees)
	}
}
