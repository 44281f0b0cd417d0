// Package workspace keeps a run's worktrees: their files, their setup and environment, and how a command runs in one.
// Which commands a tree must pass is for package check to say.
package workspace

import (
	"sync"
	"sync/atomic"
	"time"

	"agent-team/internal/engine"
	"agent-team/internal/journal"
)

// Pool is the worktrees of one run, and what they share.
type Pool struct {
	Project *Project

	run       *engine.Run
	turns     *turns
	ports     ports
	owner     ownerFiles
	checkouts checkouts
	ahead     *Ahead // nil where worktrees are made only when needed

	naming  sync.Mutex
	lastLog time.Time   // that a log was named after
	slow    atomic.Bool // a command has taken long enough that working ahead pays
}

// NewPool creates nothing on disk.
func NewPool(r *engine.Run) *Pool {
	pool := &Pool{run: r, turns: newTurns(r.World.State, r.Project)}
	pool.Project = &Project{run: r, pool: pool}
	pool.checkouts.pool, pool.checkouts.prepared = pool, map[journal.JobID][]preparation{}
	r.OnClose(pool.RemoveCheckouts)
	r.OnClose(pool.ports.release)
	return pool
}

// Workspace returns the worktree of the job's subtask. Jobs of no subtask share the run's own.
func (pool *Pool) Workspace(job journal.JobID) *Workspace { return pool.Apart(job, job) }

// Apart returns a worktree for the job that is not its usual one, and has this name.
func (pool *Pool) Apart(name, job journal.JobID) *Workspace {
	tree := pool.run.Repo.Worktree(pool.run.Worktree(name))
	return &Workspace{Dir: tree.Dir, run: pool.run, pool: pool, project: pool.Project, job: job, tree: tree}
}

// Working notes that a worker has begun, and returns the function that notes its end.
func (pool *Pool) Working() (ended func()) { return pool.turns.working() }

// HasSlowCommands reports whether a gate or a setup has taken long enough that running gates sooner would pay.
func (pool *Pool) HasSlowCommands() bool { return pool.slow.Load() }
