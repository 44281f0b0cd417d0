package engine

import (
	"cmp"
	"context"
	"fmt"

	"agent-team/internal/agent/backend"
	"agent-team/internal/journal"
	"agent-team/internal/roster"
)

// Summarize is a step in which a cheap member condenses text. It is not worth a dearer
// member, so when that one fails the error is a *Halt. space is left with the run's latest files.
func (s Scope) Summarize(ctx context.Context, space *Workspace, brief func(*Packet) (Brief, error)) (string, error) {
	var asked string
	place := Place{Files: cmp.Or(s.Run.Job(space.job).Head, s.Run.Base), Base: s.Run.Base}
	reply, err := s.Call(ctx, "summary", Call{
		Step: journal.StepSummarize, Mode: backend.Consult, Space: space, Place: place, Topic: digest(s.path),
		Brief: func(string, bool) (Brief, error) { return brief(space.Packet()) },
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
	return reply.Call.Reply, s.PutBack(ctx, space, place, reply.Call.Member)
}
