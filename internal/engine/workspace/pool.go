// Package workspace keeps a run's worktrees: their files, their setup and environment, and how a command runs in
// one. Which commands a tree must pass is for package check to say.
//
// A Workspace is any of the run's worktrees. A Checkout is one that is kept clean for gates, and in which no member
// works. The owner is the user who started the run, and "the owner's checkout" is their own directory. A Place is
// not a directory: it describes the files and the setup that a worktree is to have.
package workspace

import (
	"os"
	"sync"
	"sync/atomic"
	"time"

	"agent-team/internal/engine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
)

// Pool is the worktrees of one run, and what they share.
type Pool struct {
	Project *Project

	log         *engine.Journal
	start       *journal.Start
	repo        *git.Repo
	refs        engine.Refs
	team        *roster.Roster
	world       engine.World
	hold        *os.File
	turns       *turns
	ports       ports
	owner       ownerFiles
	secretFiles secretFiles
	checkouts   checkouts
	// ahead makes worktrees in advance. It is nil if they are made only when needed.
	ahead *Ahead

	registries registries

	naming sync.Mutex
	// lastLog is the time in the name of the latest log file. The next name must have a later one.
	lastLog time.Time
	// slow is set once a command has taken slowCommand or longer.
	slow atomic.Bool
}

// NewPool returns the run's Pool. It creates nothing on disk yet.
func NewPool(r *engine.Run) *Pool {
	pool := &Pool{
		log: r.Journal, start: &r.Start, repo: r.Repo, refs: r.Refs(), team: r.Roster, world: r.World, hold: r.Hold(),
		turns: newTurns(r.World.State, r.Project),
	}
	pool.Project = &Project{
		log: r.Journal, start: &r.Start, repo: r.Repo, team: r.Roster, world: r.World,
		pool: pool,
	}
	pool.checkouts.pool, pool.checkouts.prepared = pool, map[journal.JobID][]preparation{}
	r.OnClose(pool.RemoveCheckouts)
	r.OnClose(pool.ports.release)
	r.OnClose(sync.OnceFunc(pool.Project.closeStock))
	return pool
}

// Workspace returns the worktree of the job's subtask. Jobs that have no subtask, such as planning and the final
// merge, share one worktree.
func (pool *Pool) Workspace(job journal.JobID) *Workspace { return pool.Apart(job, job) }

// Apart returns an extra worktree for the job, under this name instead of the job's own.
func (pool *Pool) Apart(name, job journal.JobID) *Workspace {
	tree := pool.repo.Worktree(pool.start.Worktree(name))
	return &Workspace{
		Dir: tree.Dir, job: job, tree: tree, pool: pool, project: pool.Project,
		log: pool.log, start: pool.start, repo: pool.repo, refs: pool.refs, team: pool.team, world: pool.world, hold: pool.hold,
	}
}

// Working notes that a worker has begun, and returns the function that notes its end.
func (pool *Pool) Working() (ended func()) { return pool.turns.working() }

// HasSlowCommands reports whether a gate or a setup has taken so long that starting checks early would save time.
func (pool *Pool) HasSlowCommands() bool { return pool.slow.Load() }
