package workspace

import (
	"context"
	"io"

	"agent-team/internal/confine"
	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/proc"
	"agent-team/internal/runstate"
)

// Exec runs a command in the job's worktree as a gate would be run. It needs no lock, and records nothing.
// denied says that the command failed, and that confinement may be why.
func Exec(ctx context.Context, world engine.World, s *runstate.State, job journal.JobID, command proc.Command) (exit proc.Exit, denied bool, err error) {
	r, err := engine.View(ctx, world, s)
	if err != nil {
		return exit, false, err
	}
	w := NewPool(r).Workspace(job)
	defer w.pool.ports.release()
	command.Dir = w.Dir
	confined, err := w.pool.guard(job, &command)
	if err != nil {
		return exit, false, err
	}
	workEnv, err := w.WorkEnv(ctx)
	if err != nil {
		return exit, false, err
	}
	command.Env = workEnv(command.Env)
	said := proc.Tail{Limit: 16 << 10}
	if confined {
		command.Stderr = io.MultiWriter(command.Stderr, &said)
	}
	exit, err = command.Run(ctx)
	return exit, exit.Code != 0 && confine.Denial(said.String()) != "", err
}
