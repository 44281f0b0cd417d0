package call

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"agent-team/internal/agent/backend"
	"agent-team/internal/engine"
	"agent-team/internal/engine/workspace"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
)

// Summarize is a step in which a cheap member condenses text. The job is not worth a more expensive member, so if
// the first fails, no other is tried and the error is a *Halt. Afterwards space holds the run's latest files.
func (cr *Caller) Summarize(ctx context.Context, s engine.Scope, space *workspace.Workspace, brief func(*workspace.Packet) (workspace.Brief, error)) (string, error) {
	var asked string
	place := workspace.Place{Files: cmp.Or(cr.log.Job(space.Job()).Head, cr.start.Base), Base: cr.start.Base}
	reply, err := cr.Call(ctx, s, "summary", Call{
		Step: journal.StepSummarize, Mode: backend.Consult, Space: space, Place: place, AnyFiles: true, Topic: engine.Digest(strings.TrimSuffix(s.Key(""), "/")),
		Brief: func(string, bool) (workspace.Brief, error) { return brief(space.Packet()) },
		Seat: func(staff roster.Staff) (roster.Pick, error) {
			pick, err := staff.Summarizer()
			if asked = cmp.Or(asked, pick.Member.Name); err == nil && pick.Member.Name != asked {
				err = fmt.Errorf("%s could not", asked)
			}
			return pick, err
		},
	})
	if err != nil {
		return "", err
	}
	return reply.Reply, space.PutBack(ctx, s, place, reply.Member)
}
