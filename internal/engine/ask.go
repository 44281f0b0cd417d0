package engine

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"agent-team/internal/agent"
	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/channel"
	"agent-team/internal/confine"
	"agent-team/internal/git"
	"agent-team/internal/journal"
	"agent-team/internal/proc"
	"agent-team/internal/roster"
)

// ask reaches the member, by whatever means it has.
func (r *Run) ask(ctx context.Context, job journal.JobID, m roster.Member, call journal.Call, c Call, text wording) (backend.Reply, error) {
	if call.Request != nil {
		return r.await(ctx, call.Request, func(reply string) error {
			if call.Reply = reply; c.Check == nil {
				return nil
			}
			return c.Check(call)
		})
	}
	env, err := r.guardedEnv(job, call.Dir)
	if err != nil {
		return backend.Reply{}, err
	}
	req := backend.Request{
		Prompt: text.news, Dir: call.Dir, Mode: call.Mode, Model: m.ModelArg(), Schema: c.Schema, Web: c.Web,
		Timeout: time.Duration(r.Roster.Rules.CallTimeout), Hold: r.locks.agents, Confine: r.memberPolicy(m),
		Env: proc.Setenv(env, "TEAM_STEP="+string(call.Step), "TEAM_ATTEMPT="+strconv.Itoa(call.Attempt)),
	}
	if call.Mode == backend.Worker { // a judge runs none of the project's code, and no program that a worker could have written
		if req.WorkEnv, err = c.Space.workEnv(ctx); err != nil {
			return backend.Reply{}, err
		}
	}
	tools := r.showTools(call.ID)
	defer tools.stop()
	req.OnActivity = tools.offer
	reply, err := agent.Ask(ctx, r.world.Home, m, agent.Call{
		Call: channel.Call{Request: req, Channel: call.Channel, Fresh: text.whole}, Task: r.Run, Brief: r.Path(call.Brief),
	})
	if err != nil && asFailure(err).Hint == confine.Hint {
		_ = r.sayDenied(job, m.Name, confine.Denial(err.Error())) // a journal that cannot take it fails the next append too
	}
	return reply, err
}

// childEnv is the environment of a member, a gate or a setup command in dir.
func (r *Run) childEnv(job journal.JobID, dir string) []string {
	env := confine.WithPnpmStore(backend.WithoutHost(git.CleanEnv(r.world.Env)), r.Project)
	return proc.Setenv(env, "PWD="+dir, "TEAM_RUN="+r.Run, "TEAM_SUBTASK="+cmp.Or(job.Squad(), job.Subtask()))
}
