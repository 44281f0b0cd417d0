package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
)

// sparePrefix names the spare checkouts among the run's worktrees.
const sparePrefix = "_spare"

// Ahead makes worktrees in the background while models are answering, so that the next model need not wait for one.
// It keeps spares: checkouts of the run's base that can become any job's worktree. Nothing that it does is an
// engine.Step. Whatever fails here is done again, and reported, by the step that needs it.
type Ahead struct {
	pool *Pool
	// ctx ends with the current pass through the workflow, which cancels the background work.
	ctx context.Context
	// most is the largest number of spares that are kept at once.
	most    int
	working sync.WaitGroup

	mu sync.Mutex
	// wanted is the number of subtasks that may still need a worktree.
	wanted int
	// writing is the number of spares and worktrees that are being written now.
	writing int
	made    int
	spares  []*early[git.Spare]
	built   map[journal.JobID]*early[*Workspace]
}

// early holds a value that a background goroutine is still preparing, such as a worktree.
type early[T any] struct {
	thing  T
	cancel context.CancelFunc
	done   chan struct{}
	// err is set once done is closed.
	err error
}

func beginEarly[T any](ctx context.Context, group *sync.WaitGroup, thing T, do func(context.Context) error) *early[T] {
	ctx, cancel := context.WithCancel(ctx)
	e := &early[T]{thing: thing, cancel: cancel, done: make(chan struct{})}
	group.Go(func() {
		defer close(e.done)
		defer cancel()
		e.err = do(ctx)
	})
	return e
}

func (e *early[T]) wait() error {
	<-e.done
	return e.err
}

// WorkAhead returns an Ahead that keeps up to most spare checkouts ready. It must be closed before another is made.
func (pool *Pool) WorkAhead(ctx context.Context, most int) *Ahead {
	left, _ := fs.Glob(os.DirFS(pool.start.Worktrees), sparePrefix+"*")
	// Any spares that exist now were left by an engine that was killed.
	for _, name := range left {
		_ = pool.repo.Spare(filepath.Join(pool.start.Worktrees, name), "").Remove()
	}
	pool.ahead = &Ahead{pool: pool, ctx: ctx, most: most}
	return pool.ahead
}

// Close removes the spares and the prepared worktrees that no job has taken.
func (a *Ahead) Close() {
	a.Expect(0, nil)
	a.working.Wait()
}

// Expect says how many subtasks have yet to begin, so that as many spares are made. first lists those that will
// start at once from the run's base. They get their own worktree with the project's setup. A spare cannot be set up
// in advance, because it is moved later and a setup may depend on its path.
func (a *Ahead) Expect(subtasks int, first []journal.JobID) {
	// No setup is run in advance if one of its commands is limited to certain paths. Which of those a subtask needs
	// is known only from the final plan, and they must run in order with the others.
	setup := a.pool.Project.Commands().Setup
	if len(setup) == 0 || slices.ContainsFunc(setup, roster.Command.Scoped) || a.pool.SharesSetup() {
		first = nil
	}
	var unwanted map[journal.JobID]*early[*Workspace]
	a.change(func() {
		unwanted, a.built = a.built, map[journal.JobID]*early[*Workspace]{}
		a.wanted = subtasks
		for _, job := range first {
			if begun, ok := unwanted[job]; ok {
				a.built[job] = begun
				a.wanted--
				delete(unwanted, job)
			} else if w := a.pool.Workspace(job); !w.tree.Exists() {
				a.built[job] = beginEarly(a.ctx, &a.working, w, w.setUpOnBase)
			}
		}
	})
	for _, begun := range unwanted {
		begun.cancel()
		_ = begun.wait()
		// If the worktree cannot be removed now, team clean removes it later.
		_ = begun.thing.remove(context.WithoutCancel(a.ctx))
	}
}

func (w *Workspace) setUpOnBase(ctx context.Context) error {
	err := w.Enter(ctx, Place{Files: w.start.Base, Built: true})
	if err != nil {
		// What a failed setup left may have filled the disk, and would later be mistaken for the user's edits.
		_ = w.remove(context.WithoutCancel(ctx))
	}
	return err
}

// change calls edit under the lock, and then removes or starts spares to match the number wanted. It starts one
// only while fewer than two checkouts are being written, so as not to slow down one that a model is waiting for.
func (a *Ahead) change(edit func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	edit()
	for len(a.spares) > a.wanted {
		last := a.spares[len(a.spares)-1]
		a.spares = a.spares[:len(a.spares)-1]
		last.cancel()
		a.working.Go(func() {
			_ = last.wait()
			// If the spare cannot be removed now, team clean removes it later.
			_ = last.thing.Remove()
		})
	}
	for a.writing < min(2, runtime.NumCPU()) && len(a.spares) < min(a.wanted, a.most) && a.ctx.Err() == nil {
		a.beginSpare()
	}
}

func (a *Ahead) beginSpare() {
	a.writing++
	a.made++
	spare := a.pool.repo.Spare(filepath.Join(a.pool.start.Worktrees, fmt.Sprint(sparePrefix, a.made)), a.pool.start.Base.Commit)
	a.spares = append(a.spares, beginEarly(a.ctx, &a.working, spare, func(ctx context.Context) error {
		defer a.change(func() { a.writing-- })
		err := spare.Fill(ctx)
		if err != nil {
			// The half-written spare is removed at once, since the disk may be full.
			_ = spare.Remove()
		}
		return err
	}))
}

// create makes the workspace's worktree, out of a spare when there is one. a may be nil.
func (a *Ahead) create(ctx context.Context, w *Workspace, commit string) error {
	if a == nil {
		return w.tree.Create(ctx, commit)
	}
	var spare *early[git.Spare]
	a.change(func() {
		a.writing++
		// A clean checkout for a gate takes no spare. If it did, an executor would have to wait for another to be
		// made.
		if w.isCheckout {
			return
		}
		if w.job.Subtask() != "" {
			a.wanted = max(0, a.wanted-1)
		}
		if len(a.spares) > 0 {
			spare, a.spares = a.spares[0], a.spares[1:]
		}
	})
	defer a.change(func() { a.writing-- })
	if spare != nil {
		moved := spare.wait() == nil && w.tree.CreateFrom(ctx, spare.thing, commit) == nil
		if _ = spare.thing.Remove(); moved {
			return nil
		}
	}
	return w.tree.Create(ctx, commit)
}

// Workspace returns the job's worktree, as Pool.Workspace does. If its setup was begun in the background, it waits
// for that to end.
func (a *Ahead) Workspace(ctx context.Context, job journal.JobID) *Workspace {
	a.mu.Lock()
	begun := a.built[job]
	delete(a.built, job)
	a.mu.Unlock()
	if begun == nil {
		return a.pool.Workspace(job)
	}
	defer context.AfterFunc(ctx, begun.cancel)()
	if begun.wait() == nil {
		return begun.thing
	}
	return a.pool.Workspace(job)
}

// SharesSetup reports whether the roster marks a setup command as exclusive. Such a command changes something that
// worktrees share, so setups are not run in advance.
func (pool *Pool) SharesSetup() bool {
	project := pool.team.Project
	return slices.ContainsFunc(Texts(project.Setup), project.IsExclusive)
}
