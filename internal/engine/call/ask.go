package call

import (
	"context"
	"strconv"
	"time"

	"agent-team/internal/agent"
	"agent-team/internal/agent/backend"
	"agent-team/internal/agent/channel"
	"agent-team/internal/confine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/proc"
	"agent-team/internal/roster"
)

// ask sends the brief to the member and waits for the reply, either through its CLI or as a request to the host
// session.
func (cr *Caller) ask(ctx context.Context, job journal.JobID, m roster.Member, call journal.Call, c Call, text wording) (backend.Reply, error) {
	if call.Request != nil {
		return cr.requests.Await(ctx, call.Request, func(reply string) error {
			if call.Reply = reply; c.Check == nil {
				return nil
			}
			return c.Check(call)
		})
	}
	terms, err := cr.trees.TermsFor(ctx, workspace.Party{Job: job, Dir: call.Dir, Member: &m})
	if err != nil {
		return backend.Reply{}, err
	}
	owner, err := cr.trees.Owner(ctx)
	if err != nil {
		return backend.Reply{}, err
	}
	req := backend.Request{
		Prompt: text.news, Dir: call.Dir, Mode: call.Mode, Model: m.ModelArg(), Schema: c.Schema, Web: c.Web,
		Timeout: time.Duration(cr.team.Rules.CallTimeout), Hold: cr.hold, Confine: terms.Policy,
		Env: proc.Setenv(owner.In(terms.Env), "TEAM_STEP="+string(call.Step), "TEAM_ATTEMPT="+strconv.Itoa(call.Attempt)),
	}
	// Only a worker gets the worktree's own PATH and packages. A judge must not run a program that a worker could
	// have put there.
	if call.Mode == backend.Worker {
		if req.WorkEnv, err = c.Space.WorkEnv(ctx); err != nil {
			return backend.Reply{}, err
		}
	}
	tools := cr.showTools(call.ID)
	defer tools.stop()
	req.OnActivity = tools.offer
	reply, err := agent.Ask(ctx, cr.world.Home, m, agent.Call{
		Call: channel.Call{Request: req, Channel: call.Channel, New: c.afresh, Fresh: text.whole}, Task: cr.start.Run, Brief: cr.log.Path(call.Brief),
	})
	// The errors of these three warnings are ignored, because a journal that cannot be written fails a later append
	// too.
	_ = cr.trees.SayRefused(job, m, req.Confine)
	if err != nil && asFailure(err).Hint == confine.Hint {
		_ = cr.trees.SayDenied(job, m.Name, confine.Denial(err.Error()))
	}
	if err != nil {
		_ = cr.trees.SayUnreadable(job, m.Name, terms, err.Error())
	}
	return reply, err
}
