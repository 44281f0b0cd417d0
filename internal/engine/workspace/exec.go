package workspace

import (
	"context"
	"io"

	"agent-team/internal/confine"
	"agent-team/internal/engine"
	"agent-team/internal/journal"
	"agent-team/internal/proc"
	"agent-team/internal/project/deps"
	"agent-team/internal/runstate"
)

// Exec runs a command in the job's worktree as a gate would be run. It needs no lock, and records nothing.
// denial is the line of a failed command that suggests confinement as the cause, or "".
func Exec(ctx context.Context, world engine.World, s *runstate.State, job journal.JobID, command proc.Command) (exit proc.Exit, denial string, err error) {
	r, err := engine.View(ctx, world, s)
	if err != nil {
		return exit, "", err
	}
	w := NewPool(r).Workspace(job)
	defer w.pool.ports.release()
	command.Dir = w.Dir
	policy, err := w.pool.guard(ctx, Party{Job: job, Dir: w.Dir}, &command, "")
	if err != nil {
		return exit, "", err
	}
	workEnv, err := w.envAllowing(ctx, deps.AnyVersion)
	if err != nil {
		return exit, "", err
	}
	command.Env = workEnv(command.Env)
	said := proc.Tail{Limit: 16 << 10}
	if policy.Enforced() {
		command.Stderr = io.MultiWriter(command.Stderr, &said)
	}
	exit, err = command.Run(ctx)
	if exit.Code != 0 {
		denial = confine.Denial(said.String())
	}
	return exit, denial, err
}
