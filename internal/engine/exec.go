package engine

import (
	"context"
	"io"

	"agent-team/internal/confine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/proc"
)

// Exec runs a command in the job's worktree as a gate would be run. It needs no lock, and records nothing.
// denied says that the command failed, and that confinement may be why.
func Exec(ctx context.Context, world World, s *journal.State, job journal.JobID, command proc.Command) (exit proc.Exit, denied bool, err error) {
	r := &Run{Start: s.Start, Dir: s.Dir, Roster: s.Roster, world: world}
	if r.Repo, err = git.Open(ctx, r.Project, world.Env); err != nil {
		return exit, false, err
	}
	defer r.ports.release()
	w := r.Workspace(job)
	command.Dir = w.Dir
	confined, err := r.guard(job, &command)
	if err != nil {
		return exit, false, err
	}
	workEnv, err := w.workEnv(ctx)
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
