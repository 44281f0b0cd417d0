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

// Ahead prepares worktrees while models think, so that the next model need not wait for one.
// None of it is a step: it changes only how long a step takes, and what fails here is
// done again, and reported, by the step that needs it.
type Ahead struct {
	pool    *Pool
	ctx     context.Context // of the pass
	most    int             // spares at a time
	working sync.WaitGroup

	mu      sync.Mutex
	wanted  int // subtasks that may yet need a worktree
	writing int // checkouts under way
	made    int
	spares  []*early[git.Spare]
	built   map[journal.JobID]*early[*Workspace]
}

// early is something that is being made in the background.
type early[T any] struct {
	thing  T
	cancel context.CancelFunc
	done   chan struct{}
	err    error // once done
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

// WorkAhead lets the run keep this many checkouts ready. It must be closed before the next is made.
func (pool *Pool) WorkAhead(ctx context.Context, most int) *Ahead {
	left, _ := fs.Glob(os.DirFS(pool.start.Worktrees), sparePrefix+"*")
	for _, name := range left { // by an engine that was killed
		_ = pool.repo.Spare(filepath.Join(pool.start.Worktrees, name), "").Remove()
	}
	pool.ahead = &Ahead{pool: pool, ctx: ctx, most: most}
	return pool.ahead
}

// Close removes whatever nobody took.
func (a *Ahead) Close() {
	a.Expect(0, nil)
	a.working.Wait()
}

// Expect says how many subtasks are still to begin, and which of them would begin at once, from the base.
// Those get the project's setup too. It may depend on the folder's path, so a spare cannot have it.
func (a *Ahead) Expect(subtasks int, first []journal.JobID) {
	// Which scoped commands a subtask needs is known only with the agreed plan, and their order counts.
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
		_ = begun.thing.remove(context.WithoutCancel(a.ctx)) // team clean removes one that stays
	}
}

func (w *Workspace) setUpOnBase(ctx context.Context) error {
	err := w.Enter(ctx, Place{Files: w.start.Base, Built: true})
	if err != nil {
		_ = w.remove(context.WithoutCancel(ctx)) // what setup left may have filled the disk, and would pass for a person's edits
	}
	return err
}

// change applies edit, and then drops the spares that are too many, or begins more.
// A model may be waiting for a checkout, so a spare is written beside one other at most.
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
			_ = last.thing.Remove() // team clean removes one that stays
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
			_ = spare.Remove() // at once, since the disk may be full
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
		if w.isCheckout { // the spares are for workers, who would wait for the next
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

// Workspace is Run.Workspace, with whatever setup was begun in it.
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

// SharesSetup reports whether a setup command is exclusive, so that what it does in one worktree may reach another.
func (pool *Pool) SharesSetup() bool {
	project := pool.team.Project
	return slices.ContainsFunc(Texts(project.Setup), project.IsExclusive)
}
